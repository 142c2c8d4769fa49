package dev.spanline.sink.event;

import static dev.spanline.sink.event.Decoding.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.spanline.sink.kind.ChangeType;
import dev.spanline.sink.kind.Positions;
import dev.spanline.sink.kind.SourcePosition;
import dev.spanline.sink.order.RowChange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DebeziumEventsTest {
  private static final String MYSQL =
      "'connector':'mysql','db':'shop','table':'t','ts_ms':5,'file':'bin.3','pos':70,'row':2";
  private static final String POSTGRES =
      "'connector':'postgresql','schema':'public','table':'t','ts_ms':5,'lsn':900";

  private static final String WITH_SCHEMA =
      """
        {'schema':{'type':'struct','fields':[{'field':'op','type':'string'},
         {'field':'source','type':'struct','fields':[{'field':'connector','type':'string'},
          {'field':'table','type':'string'},{'field':'lsn','type':'int64'}]},
         {'field':'after','type':'struct','fields':[{'field':'id','type':'int16'},
          {'field':'text','type':'int64','name':'io.debezium.time.MicroTime'},
          {'field':'day','type':'int32','name':'org.apache.kafka.connect.data.Date'},
          {'field':'n','type':'bytes','name':'org.apache.kafka.connect.data.Decimal',
           'parameters':{'scale':'2'}},
          {'field':'at','type':'int64','name':'io.debezium.time.Timestamp','optional':true,'default':1}]}]},
         'payload':{'op':'c','source':{'connector':'postgresql','table':'t','lsn':9},
          'after':{'id':1,'text':60000000,'day':-1,'n':'MDk=','at':null}}}""";

  private final Decoding decoding =
      new Decoding(
          table("t", "*id INT64", "text STRING(MAX)", "day DATE", "n NUMERIC", "at TIMESTAMP"));
  private final Decoding widerKey =
      new Decoding(table("t", "*owner INT64", "*id INT64", "text STRING(MAX)"));

  @Test
  void anIncrementalSnapshotsRowHasNoPlaceInTheLog() {
    String incremental = ",'snapshot':'incremental'";

    assertThat(position("u", MYSQL).with(null))
        .isEqualTo(Positions.debeziumMySql(5, false, "bin.3", 70, 2, ChangeType.UPDATE));
    assertThat(position("c", POSTGRES).with(null))
        .isEqualTo(Positions.debeziumPostgres(5, false, 900, ChangeType.INSERT));
    assertThat(position("r", MYSQL + ",'snapshot':'last'").log()).isEqualTo("bin.3");
    assertThat(position("r", MYSQL + incremental).log()).isEmpty();
    assertThat(position("r", POSTGRES.replace("900", "null") + incremental).snapshot()).isTrue();
  }

  @Test
  void whatNoblobLeavesOutIsLeftUntouched() {
    String after = "{'id':1,'text':'__debezium_unavailable_value'}";

    assertThat(decoding.rows(event("u", MYSQL, after, after))).isEqualTo("PARTIAL t id=1");
    assertThatThrownBy(() -> decoding.rows(event("c", MYSQL, null, after)))
        .hasMessageContaining("binlog_row_image=FULL");
  }

  @Test
  void aCorrectedKeyAlsoDeletesTheRowOfItsMisreadValue() {
    Decoding unsigned =
        new Decoding(table("t", "*id NUMERIC")).with("mapping.column.types", "t.id:unsigned");

    assertThat(unsigned.rows(event("c", MYSQL, null, "{'id':-1}")))
        .isEqualTo("DELETE t id=-1; UPSERT t id=18446744073709551615");
    assertThat(unsigned.rows(event("c", MYSQL, null, "{'id':1}"))).isEqualTo("UPSERT t id=1");
  }

  @Test
  void spannersOwnEventsNeedWholeRows() {
    String source =
        "'connector':'spanner','table':'t','ts_ns':7000001,'sequence':'00000012','mod_number':3,'value_capture_type':'NEW_ROW'";

    assertThat(position("u", source))
        .extracting("offset", "sequence", "rank")
        .containsExactly(7_000_001L, 12L, 3);
    assertThatThrownBy(() -> position("u", source.replace("NEW_ROW", "NEW_VALUES")))
        .hasMessageContaining("capture type NEW_ROW");
  }

  @Test
  void readsLogicalTypesFromTheSchemaInTheText() {
    assertThat(decoding.rows(json(WITH_SCHEMA)))
        .isEqualTo("UPSERT t id=1 text=00:01:00 day=1969-12-31 n=123.45 at=NULL");
  }

  @Test
  void withoutASchemaOnlyWhatHasOneMeaningIsRead() {
    assertThat(decoding.rows(event("c", MYSQL, null, "{'id':1,'day':1,'n':'12.50'}")))
        .isEqualTo("UPSERT t id=1 day=1970-01-02 n=12.5");
    assertThatThrownBy(() -> decoding.rows(event("c", MYSQL, null, "{'id':1,'n':'MDk='}")))
        .hasMessageContaining("decimal.handling.mode");
    assertThatThrownBy(() -> decoding.rows(event("c", MYSQL, null, "{'id':1,'text':60000000}")))
        .hasMessageContaining("mapping.column.types");
    String time = event("c", MYSQL, null, "{'id':1,'at':1000}");
    assertThatThrownBy(() -> decoding.rows(time)).hasMessageContaining("mapping.column.types");
    assertThat(decoding.with("mapping.column.types", "t.at:timestamp-millis").rows(time))
        .endsWith("at=1970-01-01T00:00:01Z");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"'gone'", "'Z29uZQ=='", "['gone']", "[103,111,110,101]", "{'gone':'gone'}"})
  void anUnavailableValueIsLeftUntouched(String placeholder) {
    decoding.with("debezium.unavailable.value.placeholder", "gone");
    String after = "{'id':1,'day':null,'text':" + placeholder + "}";

    assertThat(decoding.rows(event("u", POSTGRES, null, after)))
        .isEqualTo("PARTIAL t id=1 day=NULL");
    assertThatThrownBy(() -> decoding.rows(event("c", POSTGRES, null, after)))
        .hasMessageContainingAll("[text]", "REPLICA IDENTITY FULL");
  }

  @Test
  void anUpdateOfTheTargetsKeyRemovesTheOldRowFirst() {
    String event = event("u", MYSQL, "{'id':1,'owner':7}", "{'id':1,'owner':8}");

    assertThat(widerKey.rows(event)).isEqualTo("DELETE t owner=7 id=1; UPSERT t owner=8 id=1");
    assertThat(widerKey.rows(event.replace('8', '7'))).isEqualTo("UPSERT t owner=7 id=1");
  }

  @Test
  void theFillerInAKeyOnlyImageIsNotTakenForAKey() {
    String key = json("{'id':1}");
    String filler = "{'id':1,'owner':0,'text':null}";

    assertThat(decoding.rows(key, event("d", POSTGRES, filler, null))).isEqualTo("DELETE t id=1");
    assertThatThrownBy(() -> widerKey.rows(key, event("d", POSTGRES, filler, null)))
        .hasMessageContainingAll("t.owner", "REPLICA IDENTITY FULL");
    assertThat(widerKey.rows(key, event("d", POSTGRES, "{'id':1,'owner':0,'text':'a'}", null)))
        .isEqualTo("DELETE t owner=0 id=1");
  }

  @Test
  void refusesTruncationAndOtherConnectorsByName() {
    assertThatThrownBy(() -> decoding.rows(event("t", POSTGRES, null, null)))
        .hasMessageContaining("truncates table t");
    assertThatThrownBy(() -> decoding.rows(event("c", "'connector':'mongodb'", null, "{}")))
        .hasMessageContaining("mongodb");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'ts_ms':5}",
        "{'status':'END','id':'7','event_count':1,'data_collections':[]}",
        "{'ddl':'CREATE TABLE t','source':{}}",
        "{'op':'m','source':{},'message':{}}",
        "{'schema':null,'payload':null}"
      })
  void recordsThatChangeNoRowAskForNothing(String record) {
    assertThat(decoding.rows(json(record))).isEmpty();
  }

  @Test
  void aDamagedEventDecodesOrIsABadRecord() {
    decoding.checkDamaged(event("u", MYSQL, "{'id':2}", "{'id':1,'day':1,'n':'12.50'}"), 1);
    decoding.checkDamaged(event("d", POSTGRES, "{'id':1}", null), 2);
    decoding.checkDamaged(json(WITH_SCHEMA), 3);
  }

  private SourcePosition position(String op, String source) {
    RowChange change = decoding.change(event(op, source, null, "{'id':1}"));
    return change.position();
  }

  private static String event(String op, String source, String before, String after) {
    return json(
        "{'op':'%s','source':{%s},'before':%s,'after':%s}".formatted(op, source, before, after));
  }

  private static String json(String singleQuoted) {
    return singleQuoted.replace('\'', '"');
  }
}
