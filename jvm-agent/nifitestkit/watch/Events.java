package nifitestkit.watch;

import static nifitestkit.Reflect.call;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** Keeps every provenance event, where NiFi's own repository keeps only the latest. */
final class Events {
  private static final List<String> GETTERS = List.of(
      "getEventType", "getFlowFileUuid", "getParentUuids", "getChildUuids",
      "getComponentId", "getAttributes", "getRelationship", "getTransitUri", "getDetails");
  /** The keeper follows these as they happen. */
  private static final Set<String> FOLLOWED = Set.of("FORK", "JOIN", "CLONE", "SEND", "UPLOAD", "EXPIRE");

  static void write(List<Object> events) throws Exception {
    List<Object> whole = new ArrayList<>();
    List<Object> moves = new ArrayList<>();
    for (Object event : events) {
      if (event == null) continue;
      List<Object> values = new ArrayList<>();
      for (String getter : GETTERS) values.add(call(event, getter));
      whole.add(values);
      if (FOLLOWED.contains(values.get(0).toString())) moves.add(Arrays.asList("event", values.get(0), values.get(1), values.get(2), values.get(3)));
    }
    Journal.PROVENANCE.append(whole);
    Journal.MOVES.append(moves);
  }
}
