package dev.spanline.sandbox.storage;

import com.google.common.hash.Hashing;
import com.google.common.io.ByteSource;
import com.google.common.io.MoreFiles;
import com.google.common.primitives.Ints;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Folders as buckets. An object is created when its file is first seen, because moving a file keeps
 * its own time. An empty folder is a folder marker, and gzip under a name that does not end in
 * {@code .gz} is a content encoding, as after {@code gcloud storage cp --gzip-local-all}.
 */
final class Folders {
  /** Objects are listed in the order of their names' UTF-8 bytes, which is that of code points. */
  private static final Comparator<String> BY_NAME =
      (a, b) -> {
        int at = 0;
        while (at < a.length() && at < b.length() && a.charAt(at) == b.charAt(at)) {
          at++;
        }
        return at == a.length() || at == b.length()
            ? a.length() - b.length()
            : a.codePointAt(at) - b.codePointAt(at);
      };

  private final Path root;
  private final InstantSource clock;
  private final Map<String, NavigableMap<String, StoredObject>> buckets = new HashMap<>();
  private long lastGeneration;

  Folders(Path root, InstantSource clock) {
    this.root = root.toAbsolutePath().normalize();
    this.clock = clock;
  }

  /** Up to {@code most} objects after a name. A listing's first page looks at the disk again. */
  synchronized List<StoredObject> list(String bucket, String prefix, String after, int most)
      throws IOException {
    NavigableMap<String, StoredObject> objects = objectsOf(bucket);
    if (after.isEmpty()) {
      scan(bucket, objects);
    }
    return (after.isEmpty() ? objects.tailMap(prefix, true) : objects.tailMap(after, false))
        .values().stream()
            .takeWhile(object -> object.name().startsWith(prefix))
            .limit(most)
            .toList();
  }

  synchronized StoredObject get(String bucket, String name) throws IOException {
    NavigableMap<String, StoredObject> objects = objectsOf(bucket);
    Path folder = root.resolve(bucket);
    Path file = folder.resolve(name).normalize();
    try {
      BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
      if (file.startsWith(folder) && name.equals(nameOf(folder, file, attributes))) {
        return note(bucket, objects, name, file, attributes);
      }
    } catch (FileSystemException e) {
      objects.remove(name);
    }
    throw StorageError.noObject(bucket, name);
  }

  private NavigableMap<String, StoredObject> objectsOf(String bucket) {
    if (!bucket.matches("[a-z0-9][a-z0-9._-]+[a-z0-9]")
        || !Files.isDirectory(root.resolve(bucket))) {
      throw new StorageError(404, "notFound", "The specified bucket does not exist.");
    }
    return buckets.computeIfAbsent(bucket, name -> new TreeMap<>(BY_NAME));
  }

  private void scan(String bucket, NavigableMap<String, StoredObject> objects) throws IOException {
    Path folder = root.resolve(bucket);
    Set<String> seen = new HashSet<>();
    Files.walkFileTree(
        folder,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path inner, BasicFileAttributes attributes)
              throws IOException {
            try (Stream<Path> entries = Files.list(inner)) {
              return inner.equals(folder) || entries.findAny().isPresent()
                  ? FileVisitResult.CONTINUE
                  : visitFile(inner, attributes);
            } catch (NoSuchFileException deletedMeanwhile) {
              return FileVisitResult.SKIP_SUBTREE;
            }
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            try {
              seen.add(
                  note(bucket, objects, nameOf(folder, file, attributes), file, attributes).name());
              return FileVisitResult.CONTINUE;
            } catch (NoSuchFileException e) {
              return visitFileFailed(file, e);
            }
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException failure)
              throws IOException {
            if (failure instanceof NoSuchFileException) {
              return FileVisitResult.CONTINUE;
            }
            throw failure;
          }
        });
    objects.keySet().retainAll(seen);
  }

  private static String nameOf(Path folder, Path file, BasicFileAttributes attributes) {
    return folder.relativize(file) + (attributes.isDirectory() ? "/" : "");
  }

  private StoredObject note(
      String bucket,
      Map<String, StoredObject> objects,
      String name,
      Path file,
      BasicFileAttributes attributes)
      throws IOException {
    long size = attributes.isDirectory() ? 0 : attributes.size();
    String version = attributes.fileKey() + " " + attributes.lastModifiedTime() + " " + size;
    StoredObject known = objects.get(name);
    if (known != null && known.version().equals(version)) {
      return known;
    }
    Instant now = clock.instant();
    lastGeneration = Math.max(lastGeneration + 1, ChronoUnit.MICROS.between(Instant.EPOCH, now));
    StoredObject created =
        new StoredObject(
            bucket,
            name,
            lastGeneration,
            now,
            size,
            crc32c(size == 0 ? ByteSource.empty() : MoreFiles.asByteSource(file)),
            size > 0 && !name.endsWith(".gz") && isGzip(file),
            file,
            version);
    objects.put(name, created);
    return created;
  }

  private static String crc32c(ByteSource content) throws IOException {
    return Base64.getEncoder()
        .encodeToString(Ints.toByteArray(content.hash(Hashing.crc32c()).asInt()));
  }

  private static boolean isGzip(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return in.read() == 0x1f && in.read() == 0x8b;
    }
  }
}
