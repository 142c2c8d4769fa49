package dev.spanline.datastream.file;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.io.CountingInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.Callable;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableInput;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.connect.errors.ConnectException;

/** Reads an Avro container file. */
final class AvroFile {
  private static final String DAMAGED =
      "The file is cut short or damaged from here on. Copy it again.";

  private AvroFile() {}

  static void read(InputStream bytes, EventFiles out) {
    CountingInputStream in = new CountingInputStream(bytes);
    long number = 1;
    try (DataFileReader<Object> reader =
        guarded(() -> new DataFileReader<>(new ForwardInput(in), new GenericDatumReader<>()))) {
      for (; guarded(reader::hasNext); number++) {
        out.accept(where(number), guarded(() -> json(reader.next())));
      }
      // Avro takes a block that ends early for the end of the file.
      if (reader.previousSync() != in.getCount() || in.read() >= 0) {
        out.refuse(where(number), DAMAGED);
      }
    } catch (IOException e) {
      out.refuse(where(number), DAMAGED + " Avro reports: " + e.getMessage());
    }
  }

  /** Damage reaches us as any kind of exception, NullPointerException included. */
  private static <T> T guarded(Callable<T> avro) throws IOException {
    try {
      return avro.call();
    } catch (ConnectException e) {
      throw e;
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  private static JsonNode json(Object datum) {
    return datum instanceof GenericRecord event ? TypedJson.of(event) : MissingNode.getInstance();
  }

  private static String where(long number) {
    return ", event " + number;
  }

  /** Only Avro's reader for files tells where the last whole block ended. It never has to seek. */
  private record ForwardInput(CountingInputStream in) implements SeekableInput {
    @Override
    public int read(byte[] into, int at, int most) throws IOException {
      return in.read(into, at, most);
    }

    @Override
    public long tell() {
      return in.getCount();
    }

    @Override
    public long length() {
      return Long.MAX_VALUE;
    }

    @Override
    public void seek(long position) throws IOException {
      throw new IOException("A stream cannot seek.");
    }

    @Override
    public void close() {}
  }
}
