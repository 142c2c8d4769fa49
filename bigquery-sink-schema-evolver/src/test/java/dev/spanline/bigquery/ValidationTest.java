package dev.spanline.bigquery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spanline.bigquery.api.CannedRest;
import dev.spanline.sandbox.bigquery.Fault;
import dev.spanline.sandbox.bigquery.Faults;
import dev.spanline.sandbox.bigquery.Permission;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ValidationTest extends OnStandIn {
  @Test
  void goodSettingsPassInSpiteOfPassingFailures() {
    bq.faults.inject(Fault.REST_RATE_LIMITED, Faults.ANY_TABLE, 2);

    assertThat(problems(bq.settings("delivery=exactly_once", "write.mode=both"))).isEmpty();
  }

  @Test
  void everyMistakeIsReportedAtOnceOnItsKey() {
    Map<String, String> problems =
        problems(
            bq.settings(
                "bigquery.dataset=typo",
                "write.mode=both",
                "current.table.template={table}_changelog",
                "topic.table.template={tabel}",
                "dataset.routes=(=d",
                "refused.losses=all",
                "write.mod=changelog",
                "errors.deadletterqueue.topic.name="));

    assertThat(problems)
        .containsOnlyKeys(
            "bigquery.dataset",
            "current.table.template",
            "topic.table.template",
            "dataset.routes",
            "refused.losses",
            "write.mod",
            "errors.tolerance");
    assertThat(problems.get("bigquery.dataset")).contains("no dataset typo", "[d]");
  }

  @Test
  void aConnectorThatMayNotCreateTablesIsRefusedUnlessItNeedNot() {
    bq.faults.deny(Permission.CREATE, Faults.ANY_TABLE);

    assertThat(problems(bq.settings()).get("bigquery.dataset"))
        .contains("roles/bigquery.dataEditor", "bigquery.tables.create");
    assertThat(problems(bq.settings("tables.create=false"))).isEmpty();
  }

  @Test
  void aConnectorThatMayWriteToNoTableIsRefusedOnTheKeyThatNamesTheDataset() {
    bq.createDataset("empty");
    bq.create("theirs", Dataset.tableOf("n INTEGER"));
    bq.faults.deny(Permission.UPDATE_DATA, "theirs");
    Map<String, String> settings = bq.settings("bigquery.dataset=empty", "dataset.routes=t=d");

    assertThat(problems(settings))
        .containsOnlyKeys("dataset.routes")
        .hasEntrySatisfying(
            "dataset.routes",
            problem -> assertThat(problem).contains("dataset d", "bigquery.tables.updateData"));

    bq.create("ours", Dataset.tableOf("n INTEGER"));
    assertThat(problems(settings)).isEmpty();
  }

  @Test
  void validationLeavesNoTableBehind() {
    assertThat(problems(bq.settings())).isEmpty();

    assertThatThrownBy(() -> bq.table("_spanline_permission_check")).hasMessageContaining("404");
  }

  @Test
  void aConnectorThatMayNotQueryIsRefusedOnTheKeyThatNeedsIt() throws IOException {
    try (CannedRest rest =
        new CannedRest(403, "{'error':{'message':'No.','errors':[{'reason':'accessDenied'}]}}")) {
      Map<String, String> problems =
          problems(
              bq.settings("delivery=exactly_once", "bigquery.emulator.rest=" + rest.address()));

      assertThat(problems.get("bigquery.dataset")).contains("roles/bigquery.dataEditor", "403");
      assertThat(problems.get("delivery")).contains("roles/bigquery.jobUser", "403");
    }
  }

  @Test
  void anOutageIsReportedOnTheDataset() {
    bq.faults.inject(Fault.REST_DROPPED, Faults.ANY_TABLE, 100);

    assertThat(problems(bq.settings()).get("bigquery.dataset"))
        .contains("could not be checked", "503");
  }

  @Test
  void anEmulatorNeedsBothAddressesAndNoEndpoint() {
    assertThat(problems(bq.settings("bigquery.emulator.grpc=", "bigquery.endpoint=127.0.0.1")))
        .containsOnlyKeys("bigquery.emulator.grpc", "bigquery.endpoint");
  }

  @Test
  void strictFiltersRefuseWhatCanBeSeenToMatchNothing() {
    bq.create("Users_changelog", Dataset.tableOf("Id INTEGER", "City STRING"));
    String[] wrong = {
      "ignored.columns=after.Email,Users.*,_metadata_snapshto",
      "cluster.columns=Users.Ctiy",
      "filters.strict=true"
    };

    assertThat(problems(bq.settings(wrong)))
        .containsOnlyKeys("ignored.columns", "cluster.columns")
        .hasEntrySatisfying(
            "ignored.columns",
            problem ->
                assertThat(problem).contains("are Email", "'Users.*'", "are _metadata_snapshot"))
        .hasEntrySatisfying(
            "cluster.columns", problem -> assertThat(problem).contains("are Users.City"));
    assertThat(problems(bq.settings(wrong[0], wrong[1]))).isEmpty();
    assertThat(
            problems(
                bq.settings(
                    wrong[2],
                    "ignored.columns=Users.Email,Later.x,_metadata_snapshot",
                    "cluster.columns=Users.city,Later.x")))
        .isEmpty();
  }

  @Test
  void aRefusalThatIsNoDenialAsksForNoRole() throws IOException {
    try (CannedRest rest = new CannedRest(400, "{'error':{'message':'Invalid project ID.'}}")) {
      assertThat(problems(bq.settings("bigquery.emulator.rest=" + rest.address())).toString())
          .contains("Invalid project ID", rest.address())
          .doesNotContain("roles/");
    }
  }

  @Test
  void aConflictNamesBothKeys() {
    Map<String, String> problems =
        problems(bq.settings("bigquery.emulator.grpc=", "bigquery.endpoint=127.0.0.1"));

    assertThat(problems)
        .hasSize(2)
        .allSatisfy(
            (key, problem) ->
                assertThat(problem).contains("bigquery.emulator.rest").containsOnlyOnce(key));
  }

  private static Map<String, String> problems(Map<String, String> settings) {
    Map<String, String> problems = new HashMap<>();
    new BigQueryEvolvingSinkConnector()
        .validate(settings).configValues().stream()
            .filter(value -> !value.errorMessages().isEmpty())
            .forEach(value -> problems.put(value.name(), value.errorMessages().toString()));
    return problems;
  }
}
