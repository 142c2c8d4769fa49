package dev.spanline.datastream.bucket;

import org.apache.kafka.connect.errors.ConnectException;

/** The generation that was being read has been deleted or replaced. */
public final class FileGoneException extends ConnectException {
  FileGoneException(String url) {
    super(url + " is gone.");
  }
}
