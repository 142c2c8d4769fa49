package dev.spanline.datastream.bucket;

import com.google.cloud.ReadChannel;
import com.google.cloud.storage.StorageException;
import com.google.common.primitives.Ints;
import dev.spanline.datastream.progress.BucketFile;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** An object's bytes. After a broken connection it goes on at the byte that it had reached. */
final class ResumingStream extends InputStream {
  private final String url;
  private final String reading;
  private final long size;
  private final @Nullable String crc32c;
  private final CRC32C checksum = new CRC32C();
  private final StorageCalls calls;
  private final Supplier<ReadChannel> connect;
  private @Nullable ReadChannel channel;
  private long position;

  ResumingStream(String url, BucketFile file, StorageCalls calls, Supplier<ReadChannel> connect) {
    this.url = url;
    this.reading = "read " + url;
    this.size = file.size();
    this.crc32c = file.crc32c();
    this.calls = calls;
    this.connect = connect;
  }

  @Override
  public int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] into, int at, int most) {
    if (Thread.currentThread().isInterrupted()) {
      throw new ConnectException("The task is stopping.");
    }
    if (position == size) {
      return -1;
    }
    int count =
        calls
            .call(reading, () -> readOnce(ByteBuffer.wrap(into, at, most)))
            .orElseThrow(() -> new FileGoneException(url));
    position += count;
    checksum.update(into, at, count);
    if (position >= size) {
      verify();
    }
    return count;
  }

  @Override
  public void close() {
    if (channel != null) {
      channel.close();
      channel = null;
    }
  }

  /** The client checks only a download that it has made in one piece. */
  private void verify() {
    String found = Base64.getEncoder().encodeToString(Ints.toByteArray((int) checksum.getValue()));
    if (position > size || (crc32c != null && !crc32c.equals(found))) {
      throw new ConnectException(
          url
              + " was damaged on its way from Cloud Storage. Restart the task, and compare its table with the source, since wrong events may have been published.");
    }
  }

  private int readOnce(ByteBuffer into) throws IOException {
    try {
      if (channel == null) {
        channel = connect.get();
        // No buffer of the client's own, which is 2 MiB for even the smallest file.
        channel.setChunkSize(0);
        channel.seek(position);
      }
      int count = 0;
      while (count == 0 && into.hasRemaining()) {
        count = channel.read(into);
      }
      if (count < 0) {
        throw new EOFException("The answer ended at byte " + position + " of " + size);
      }
      return count;
    } catch (IOException | StorageException e) {
      close();
      throw e;
    }
  }
}
