package dev.spanline.sandbox.storage;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** An error of the JSON API. */
final class StorageError extends RuntimeException {
  final int status;
  private final String reason;

  StorageError(int status, String reason, String message) {
    super(message);
    this.status = status;
    this.reason = reason;
  }

  static StorageError noObject(String bucket, String name) {
    return new StorageError(404, "notFound", "No such object: " + bucket + "/" + name);
  }

  /** For what the service may well take, but the stand-in would have to ignore. */
  static StorageError unsupported(String what) {
    return new StorageError(400, "invalid", "The stand-in does not support " + what + ".");
  }

  ObjectNode body() {
    ObjectNode body = JsonNodeFactory.instance.objectNode();
    body.putObject("error")
        .put("code", status)
        .put("message", getMessage())
        .putArray("errors")
        .addObject()
        .put("domain", "global")
        .put("reason", reason)
        .put("message", getMessage());
    return body;
  }
}
