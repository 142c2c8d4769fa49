package dev.spanline.sandbox.cli;

import dev.spanline.sandbox.demo.Samples;
import dev.spanline.sandbox.stack.LocalStack;
import dev.spanline.sandbox.stack.Worker;
import java.nio.file.Path;
import java.util.Map;

/** Tells the user where the stack is, and what to try on it. */
record UpGuide(LocalStack stack, Worker worker, String metrics, Path files) {
  void printAddresses() {
    Map<String, String> bigQuery = stack.bigQuery().addressSettings();
    System.out.printf(
        """

        Kafka                   %s
        Connect                 %s
        Connect's log           %s
        Connect's metrics       http://%s/metrics
        Schema registry         %s
        spanner.emulator.host   %s
        bigquery.emulator.rest  %s
        bigquery.emulator.grpc  %s
        storage.emulator.host   %s
        gs://my-bucket          %s

        %s holds the files of config/ with these addresses. What they name exists:
        project my-project, instance my-instance, their databases, and the dataset shop.

        """,
        stack.topics().bootstrapServers(),
        worker.url(),
        worker.logFile(),
        metrics,
        stack.avro().url(),
        stack.emulator().grpcAddress(),
        bigQuery.get("bigquery.emulator.rest"),
        bigQuery.get("bigquery.emulator.grpc"),
        stack.storage().address(),
        stack.storage().bucket(Samples.BUCKET),
        files);
  }

  void printSuggestions() {
    System.out.printf(
        """
        To try, in another terminal:
          post() { curl -sS -H 'Content-Type: application/json' "$@"; echo; }
          # Deploy the connectors.
          for file in %1$s/*.json; do post %2$s/connectors -d @$file; done
          # Wait for the Spanner source, which publishes only what is committed after its start.
          until curl -sS %2$s/connectors/spanner-source/topics | grep -q progress; do sleep 1; done
          # Put a file of shuffled Datastream events into the bucket, for the Spanner sinks.
          mkdir -p %3$s && cp %1$s/accounts.jsonl %1$s/upload && mv %1$s/upload %3$s/accounts.jsonl
          # From now on, "status" says how they are doing.
          status() { ./spanline status --connect %2$s --bootstrap-server %4$s --metrics %5$s; }
        """,
        files,
        worker.url(),
        stack.storage().bucket(Samples.BUCKET).resolve("bank"),
        stack.topics().bootstrapServers(),
        metrics);
    stack
        .emulator()
        .restAddress()
        .ifPresent(
            spanner ->
                System.out.printf(
                    """
          # Query Spanner and write to it.
          session() { echo http://%1$s/v1/$(post http://%1$s/v1/projects/my-project/instances/my-instance/databases/$1/sessions -d {} | cut -d'"' -f4); }
          post $(session target):executeSql -d '{"sql": "SELECT * FROM accounts"}'
          post $(session shop):commit -d '{"singleUseTransaction": {"readWrite": {}}, "mutations": [{"insertOrUpdate": {"table": "Customers", "columns": ["Id", "Name"], "values": [["1", "Acme"]]}}]}'
        """,
                    spanner));
    System.out.printf(
        """
          # A few seconds after a write to Customers, read its changelog.
          curl -sS http://%s/bigquery/v2/projects/my-project/datasets/shop/tables/Customers_changelog/data

        """,
        stack.bigQuery().addressSettings().get("bigquery.emulator.rest"));
  }
}
