package dev.spanline.bigquery.api;

import com.google.api.services.bigquery.model.Table;
import com.google.api.services.bigquery.model.TableFieldSchema;
import com.google.api.services.bigquery.model.TableList;
import com.google.api.services.bigquery.model.TableSchema;
import com.google.api.services.bigquery.model.TestIamPermissionsRequest;
import dev.spanline.bigquery.api.ApiFailure.Kind;
import dev.spanline.bigquery.schema.TableId;
import java.util.List;

/**
 * Finds out what the connector may do, and changes nothing. Each check blocks, and throws an
 * ApiFailure.
 */
public record Permissions(RestApi rest) {
  private static final String APPEND = "bigquery.tables.updateData";
  private static final long SAMPLED_TABLES = 10;

  /** Throws if the table exists and the sink lacks the permission to append to it. */
  public void checkAppend(TableId id) {
    if (deniesAppend(id) && rest.table(id).isPresent()) {
      throw new ApiFailure(
          Kind.FORBIDDEN,
          "The connector lacks %s on %s. Grant it roles/bigquery.dataEditor on the dataset."
              .formatted(APPEND, id));
    }
  }

  /**
   * Throws if row access policies hide rows. Queries leave them out in silence, but a listing is
   * refused.
   */
  public void checkSeesAllRows(TableId id, String column) {
    try {
      rest.execute(
          api ->
              api.tabledata()
                  .list(id.project(), id.dataset(), id.table())
                  .setSelectedFields(column)
                  .setMaxResults(1L));
    } catch (ApiFailure e) {
      throw e.kind() == Kind.FORBIDDEN
          ? new ApiFailure(
              Kind.FORBIDDEN,
              "Exactly-once delivery must see all its rows. If it has row access policies, add one that grants the connector the filter TRUE. "
                  + e.reason())
          : e;
    }
  }

  /**
   * Throws if the dataset has a few tables and the sink may append to none. Which ones it needs
   * shows only when records come, and each may have grants of its own.
   */
  public void checkAppendToAny(String project, String dataset) {
    TableList page;
    try {
      page = rest.execute(api -> api.tables().list(project, dataset).setMaxResults(SAMPLED_TABLES));
    } catch (ApiFailure e) {
      // The sink can do its work without the permission to list tables.
      if (e.kind() == Kind.FORBIDDEN) {
        return;
      }
      throw e;
    }
    List<TableList.Tables> tables = page.getTables() == null ? List.of() : page.getTables();
    if (!tables.isEmpty()
        && page.getNextPageToken() == null
        && tables.stream()
            .map(table -> new TableId(project, dataset, table.getTableReference().getTableId()))
            .allMatch(this::deniesAppend)) {
      throw new ApiFailure(Kind.FORBIDDEN, "It lacks " + APPEND + " on every table there.");
    }
  }

  /**
   * Permissions can be tested only on a table that exists. So this asks for one that cannot, since
   * it has a column twice, and looks at why that is refused.
   */
  public void checkCreate(String project, String dataset) {
    TableFieldSchema column = new TableFieldSchema().setName("twice").setType("STRING");
    Table impossible =
        new Table()
            .setTableReference(
                new TableId(project, dataset, "_spanline_permission_check").reference())
            .setSchema(new TableSchema().setFields(List.of(column, column)));
    try {
      rest.execute(api -> api.tables().insert(project, dataset, impossible));
    } catch (ApiFailure e) {
      if (e.kind() == Kind.FORBIDDEN) {
        throw e;
      }
    }
  }

  private boolean deniesAppend(TableId id) {
    TestIamPermissionsRequest test =
        new TestIamPermissionsRequest().setPermissions(List.of(APPEND));
    return rest.find(api -> api.tables().testIamPermissions(id.path(), test))
        .map(granted -> granted.getPermissions() == null || granted.getPermissions().isEmpty())
        .orElse(false);
  }
}
