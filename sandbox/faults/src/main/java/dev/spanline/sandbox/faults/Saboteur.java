package dev.spanline.sandbox.faults;

import dev.spanline.sandbox.faults.inject.Event;
import dev.spanline.sandbox.faults.inject.Event.Kind;
import dev.spanline.sandbox.stack.ConnectCluster;
import dev.spanline.sandbox.stack.Worker;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Makes a plan's events happen. */
final class Saboteur {
  /** The least that a broker allows. */
  static final Duration SESSION_TIMEOUT = Duration.ofSeconds(6);

  private final Rig rig;
  private final ConnectCluster cluster;
  private final Pipeline pipeline;
  private final Journal journal;
  private final List<Kind> happened = new CopyOnWriteArrayList<>();

  Saboteur(Rig rig, ConnectCluster cluster, Pipeline pipeline, Journal journal) {
    this.rig = rig;
    this.cluster = cluster;
    this.pipeline = pipeline;
    this.journal = journal;
  }

  /** Returns when the event is over and what it broke is mended. */
  void perform(Event event) throws InterruptedException {
    Thread.sleep(event.after().toMillis());
    int choice = event.choice();
    boolean struck = true;
    switch (event.kind()) {
      case KILL_WORKER -> kill(choice % 2);
      case FREEZE_WORKER -> freeze(choice % 2, SESSION_TIMEOUT.plus(between(3000, 6000, choice)));
      case RESTART_BROKER -> restartBroker();
      case CHANGE_TASKS -> pipeline.changeTasks(choice);
      case DROP_SPANNER -> struck = rig.spannerLink.drop(between(100, 4000, choice), journal::note);
      case DROP_BIGQUERY ->
          struck = rig.bigQueryLink.drop(between(100, 4000, choice), journal::note);
      case LOSE_SPANNER_ANSWERS -> struck = rig.spannerLink.loseAnswers(journal::note);
      case LOSE_BIGQUERY_ANSWERS -> struck = rig.bigQueryLink.loseAnswers(journal::note);
      case DELAY_SPANNER ->
          struck = rig.spannerLink.delay(between(100, 2000, choice), journal::note);
      case DELAY_BIGQUERY ->
          struck = rig.bigQueryLink.delay(between(100, 2000, choice), journal::note);
      case PLANT_BAD_RECORDS -> journal.note(rig.badRecords.plant(choice));
      case CHANGE_SCHEMA -> journal.note(rig.workload.changeSchema());
    }
    if (struck) {
      happened.add(event.kind());
    } else {
      journal.note(event.kind() + " met no traffic, and does not count");
    }
  }

  List<Kind> happened() {
    return List.copyOf(happened);
  }

  private void kill(int index) {
    journal.note("kill worker " + index);
    cluster.worker(index).restart();
    journal.note("worker " + index + " is back");
  }

  /** For long enough that its tasks move, so that it wakes up beside its successors. */
  private void freeze(int index, Duration time) throws InterruptedException {
    Worker worker = cluster.worker(index);
    journal.note("freeze worker " + index);
    worker.freeze();
    try {
      Thread.sleep(time.toMillis());
    } finally {
      worker.thaw();
    }
    journal.note("thaw worker " + index);
  }

  private void restartBroker() {
    journal.note("kill the broker");
    rig.stack.broker().restart();
    journal.note("the broker is back");
  }

  private static Duration between(int fromMillis, int toMillis, int choice) {
    return Duration.ofMillis(fromMillis + choice % (toMillis - fromMillis));
  }
}
