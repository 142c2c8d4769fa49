package dev.spanline.source.transport;

import com.google.common.io.ByteStreams;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.spanner.v1.ExecuteSqlRequest;
import com.google.spanner.v1.PartialResultSet;
import com.google.spanner.v1.SpannerGrpc;
import io.grpc.KnownLength;
import io.grpc.MethodDescriptor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.apache.kafka.connect.errors.DataException;

/**
 * A query's message as it came off the wire. Queued like this, it takes just its size in heap, and
 * its objects are made by the thread that reads them, while they are in that core's cache.
 */
public final class RawMessage {
  public static final MethodDescriptor<ExecuteSqlRequest, RawMessage> STREAMING_SQL =
      SpannerGrpc.getExecuteStreamingSqlMethod().toBuilder(
              SpannerGrpc.getExecuteStreamingSqlMethod().getRequestMarshaller(), new Marshaller())
          .build();

  private final byte[] bytes;

  private RawMessage(byte[] bytes) {
    this.bytes = bytes;
  }

  public int size() {
    return bytes.length;
  }

  public PartialResultSet parse() {
    try {
      return PartialResultSet.parseFrom(bytes);
    } catch (InvalidProtocolBufferException e) {
      throw new DataException(
          "Spanner sent a message that is not valid protobuf. Nothing was skipped; restart the task.",
          e);
    }
  }

  private static final class Marshaller implements MethodDescriptor.Marshaller<RawMessage> {
    @Override
    public InputStream stream(RawMessage message) {
      return new ByteArrayInputStream(message.bytes);
    }

    @Override
    public RawMessage parse(InputStream message) {
      try {
        if (!(message instanceof KnownLength)) {
          return new RawMessage(message.readAllBytes());
        }
        byte[] bytes = new byte[message.available()];
        ByteStreams.readFully(message, bytes);
        return new RawMessage(bytes);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
