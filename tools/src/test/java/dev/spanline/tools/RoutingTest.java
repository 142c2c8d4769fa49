package dev.spanline.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RoutingTest {
  @Test
  void followsRoutersInTheirOrderAndUnderTheirPredicates() {
    Map<String, String> settings = new HashMap<>();
    """
    transforms=strip, mask, merge, dated
    transforms.strip.type=org.apache.kafka.connect.transforms.RegexRouter
    transforms.strip.regex=[^.]*[.](.*)
    transforms.strip.replacement=$1
    transforms.strip.predicate=progress
    transforms.strip.negate=true
    predicates.progress.type=org.apache.kafka.connect.transforms.predicates.TopicNameMatches
    predicates.progress.pattern=__.*
    transforms.mask.type=org.apache.kafka.connect.transforms.MaskField$Value
    transforms.merge.type=io.debezium.transforms.ByLogicalTableRouter
    transforms.merge.topic.regex=(.*)_shard[0-9]
    transforms.merge.topic.replacement=$1
    transforms.dated.type=org.apache.kafka.connect.transforms.TimestampRouter
    """
        .lines()
        .forEach(line -> settings.put(line.split("=")[0], line.split("=")[1]));
    Routing routing = new ConnectorFile("source.json", settings).routing();

    assertThat(routing.route("shop.users_shard1")).isEqualTo("users");
    assertThat(routing.route("__spanline-progress.shop")).isEqualTo("__spanline-progress.shop");
    assertThat(routing.unfollowed()).containsExactly("mask", "dated");
  }
}
