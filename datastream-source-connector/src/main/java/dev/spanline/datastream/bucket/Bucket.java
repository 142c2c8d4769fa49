package dev.spanline.datastream.bucket;

import com.google.api.gax.paging.Page;
import com.google.cloud.NoCredentials;
import com.google.cloud.ServiceOptions;
import com.google.cloud.storage.Blob;
import com.google.cloud.storage.BlobId;
import com.google.cloud.storage.Storage;
import com.google.cloud.storage.Storage.BlobField;
import com.google.cloud.storage.Storage.BlobGetOption;
import com.google.cloud.storage.Storage.BlobListOption;
import com.google.cloud.storage.Storage.BlobSourceOption;
import com.google.cloud.storage.StorageOptions;
import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import dev.spanline.datastream.config.BucketPath;
import dev.spanline.datastream.config.FilesConfig;
import dev.spanline.datastream.progress.BucketFile;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** The stream's folder in Cloud Storage. Its calls wait out every outage. */
public final class Bucket {
  private static final BlobField[] FIELDS = {
    BlobField.NAME, BlobField.GENERATION, BlobField.TIME_CREATED, BlobField.SIZE, BlobField.CRC32C
  };

  private final FilesConfig config;
  private final BucketPath path;
  private final StorageCalls calls;
  private final Storage storage;

  /** {@code onRetry} is told of each transient failure, and may throw to end the retries. */
  public Bucket(FilesConfig config, Consumer<String> onRetry) {
    this.config = config;
    this.path = config.path();
    String standIn = config.text(FilesConfig.STORAGE_EMULATOR);
    String host = standIn.isEmpty() ? "https://storage.googleapis.com" : "http://" + standIn;
    calls = new StorageCalls(host, onRetry);
    storage =
        StorageOptions.http()
            .setProjectId(config.gcp().projectId())
            .setHost(host)
            .setCredentials(
                standIn.isEmpty() ? config.gcp().credentials() : NoCredentials.getInstance())
            .setRetrySettings(ServiceOptions.getNoRetrySettings())
            .build()
            .getService();
  }

  /** The files of events, by name. Each pass lists the folder anew, a page at a time. */
  public Iterable<BucketFile> files() {
    return () -> {
      Iterator<Iterator<BucketFile>> pages =
          new AbstractIterator<>() {
            private @Nullable Page<Blob> page;

            @Override
            protected @Nullable Iterator<BucketFile> computeNext() {
              Page<Blob> last = page;
              if (last != null && !last.hasNextPage()) {
                return endOfData();
              }
              page = page(last == null ? null : last.getNextPageToken());
              return page.streamValues()
                  .filter(blob -> config.wants(blob.getName()))
                  .map(Bucket::fileOf)
                  .iterator();
            }
          };
      return Iterators.concat(pages);
    };
  }

  /** Fails unless the folder can be listed, and its first file read. */
  public void check() {
    page(null).streamValues().findFirst().ifPresent(blob -> find(blob.getName(), null));
  }

  /** That generation, or with null the live one; empty if it is gone. */
  public Optional<BucketFile> find(String name, @Nullable Long generation) {
    BlobId id = BlobId.of(path.bucket(), name, generation);
    return calls
        .call("read " + path.url(name), () -> storage.get(id, BlobGetOption.fields(FIELDS)))
        .map(Bucket::fileOf);
  }

  /**
   * The bytes as they are stored. A read throws {@link FileGoneException} if they no longer are.
   */
  public InputStream open(BucketFile file) {
    BlobId id = BlobId.of(path.bucket(), file.name(), file.generation());
    // Cloud Storage ignores ranges when it undoes gzip itself, so such a read could not resume.
    return new ResumingStream(
        path.url(file.name()),
        file,
        calls,
        () -> storage.reader(id, BlobSourceOption.shouldReturnRawInputStream(true)));
  }

  private Page<Blob> page(@Nullable String token) {
    List<BlobListOption> options =
        new ArrayList<>(
            List.of(BlobListOption.prefix(path.prefix()), BlobListOption.fields(FIELDS)));
    if (token != null) {
      options.add(BlobListOption.pageToken(token));
    }
    return calls
        .call(
            "list " + path,
            () -> storage.list(path.bucket(), options.toArray(BlobListOption[]::new)))
        .orElseThrow(
            () ->
                new ConnectException(
                    "There is no bucket %s. Check %s.".formatted(path.bucket(), FilesConfig.PATH)));
  }

  private static BucketFile fileOf(Blob blob) {
    return new BucketFile(
        blob.getName(),
        blob.getGeneration(),
        blob.getCreateTimeOffsetDateTime().toInstant().toEpochMilli(),
        blob.getSize(),
        blob.getCrc32c());
  }
}
