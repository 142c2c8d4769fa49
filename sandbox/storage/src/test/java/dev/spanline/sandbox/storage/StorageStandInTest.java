package dev.spanline.sandbox.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.api.gax.paging.Page;
import com.google.cloud.NoCredentials;
import com.google.cloud.storage.Blob;
import com.google.cloud.storage.BlobId;
import com.google.cloud.storage.Storage;
import com.google.cloud.storage.StorageOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The documented rules, as Google's unmodified client and plain HTTP meet them. */
class StorageStandInTest {
  private static final byte[] TEXT = "0123456789".getBytes(UTF_8);
  private StorageStandIn standIn;
  private Storage client;

  @BeforeEach
  void start(@TempDir Path root) {
    standIn = new StorageStandIn(0, root, InstantSource.system());
    client =
        StorageOptions.http()
            .setProjectId("p")
            .setHost("http://" + standIn.address())
            .setCredentials(NoCredentials.getInstance())
            .build()
            .getService();
  }

  @AfterEach
  void stop() {
    standIn.close();
  }

  @Test
  void listsByPrefixInPagesInTheOrderOfUtf8() {
    List.of("b/2", "a", "b/10", "c", "b/1").forEach(name -> standIn.put("one", name, TEXT));
    Page<Blob> page =
        client.list(
            "one",
            Storage.BlobListOption.prefix("b/"),
            Storage.BlobListOption.pageSize(2),
            Storage.BlobListOption.fields(Storage.BlobField.SIZE));

    assertThat(page.getValues())
        .extracting(Blob::getSize, Blob::getGeneration)
        .containsExactly(tuple(10L, null), tuple(10L, null));
    assertThat(page.iterateAll()).extracting(Blob::getName).containsExactly("b/1", "b/10", "b/2");
  }

  @Test
  void aMovedFileIsANewGenerationWhateverItsOwnTime() throws IOException {
    StoredObject first = standIn.put("one", "a", TEXT);
    Path old =
        Files.setLastModifiedTime(
            Files.write(standIn.bucket("one").resolveSibling("old"), TEXT), FileTime.fromMillis(0));
    Files.move(old, first.file(), StandardCopyOption.REPLACE_EXISTING);

    Blob second = client.get("one", "a");
    assertThat(second.getGeneration()).isNotEqualTo(first.generation());
    assertThat(second.getCreateTimeOffsetDateTime().toInstant())
        .isAfter(first.created().minusMillis(1));
    assertThat(client.get(BlobId.of("one", "a", first.generation()))).isNull();
  }

  @Test
  void aRangeIsIgnoredWhenGzipIsUndone() throws Exception {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(zipped)) {
      out.write(TEXT);
    }
    standIn.put("one", "plain", TEXT);
    standIn.put("one", "encoded", zipped.toByteArray());

    assertThat(get("one/o/plain?alt=media", "identity").body()).asString().isEqualTo("3456789");
    assertThat(get("one/o/encoded?alt=media", "identity").body()).isEqualTo(TEXT);
    assertThat(get("one/o/encoded?alt=media", "gzip").body())
        .isEqualTo(Arrays.copyOfRange(zipped.toByteArray(), 3, zipped.size()));
    assertThat(
            client.readAllBytes(
                "one", "encoded", Storage.BlobSourceOption.shouldReturnRawInputStream(false)))
        .isEqualTo(TEXT);
  }

  @ParameterizedTest
  @CsvSource({
    "none/o, 404",
    "one/o/b, 404",
    "one/o/..%2Ftwo%2Fa, 404",
    "one/o/a?alt=media, 416",
    "one/o?versions=true, 400"
  })
  void refuses(String path, int status) throws Exception {
    standIn.put("one", "a", new byte[2]);
    standIn.put("two", "a", TEXT);

    assertThat(get(path, "identity").statusCode()).isEqualTo(status);
  }

  private HttpResponse<byte[]> get(String path, String encoding) throws Exception {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(
                    URI.create("http://" + standIn.address() + "/storage/v1/b/" + path))
                .header("Range", "bytes=3-")
                .header("Accept-Encoding", encoding)
                .build(),
            BodyHandlers.ofByteArray());
  }
}
