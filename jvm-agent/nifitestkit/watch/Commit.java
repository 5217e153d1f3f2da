package nifitestkit.watch;

import static nifitestkit.Reflect.call;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import nifitestkit.Reflect;

/** The FlowFiles that leave a component in one update of the FlowFile repository. */
final class Commit {
  private record Departure(long order, String uuid, String filename, String relationship, String queueId, Object copy) {}

  private final Object context;
  private final List<Departure> departures = new ArrayList<>();
  private final List<Object> moves = new ArrayList<>();
  private final List<Object> retries = new ArrayList<>();
  private final List<List<Object>> runs = Runs.current();
  private String componentId;

  Commit(Object context) {
    this.context = context;
  }

  /** A FlowFile that passes a port of a stateless group, which NiFi moves with no session. */
  static Commit atPort(Object port, Object flowFile, Object queue, Object contents) throws Exception {
    Commit commit = new Commit(null);
    Map<String, String> attributes = call(flowFile, "getAttributes");
    Object copy = Arrays.asList(attributes, content(flowFile, contents));
    commit.componentId = call(port, "getIdentifier");
    commit.departures.add(new Departure(0, attributes.get("uuid"), attributes.get("filename"), "", idOf(queue), copy));
    return commit;
  }

  void addClone(Object parent, Object record) throws Exception {
    Object from = call(parent, "getAttribute", "uuid"), uuid = call(call(record, "getCurrent"), "getAttribute", "uuid");
    moves.add(List.of("event", "CLONE", from, List.of(), List.of(uuid)));
    moves.add(List.of("cloned", uuid, idOf(call(record, "getDestination"))));
  }

  boolean isEmpty() {
    return departures.isEmpty() && moves.isEmpty() && retries.isEmpty();
  }

  /** The named relationships that were taken, in quotes. */
  String relationships() {
    return String.join(" and ", departures.stream().map(Departure::relationship).filter(name -> !name.isEmpty()).distinct().map(name -> '"' + name + '"').toList());
  }

  /** For a commit that a transaction may still take back. It accounts for its errors either way. */
  void writeAsTried() throws Exception {
    List<Object> all = new ArrayList<>(List.of(List.of("commit", runs)));
    for (Departure each : departures) all.add(List.of("tried", componentId, each.relationship, each.uuid));
    all.addAll(retries);
    Journal.MOVES.append(all);
  }

  void read(Collection<?> records) throws Exception {
    if (records.isEmpty()) return;
    componentId = call(call(context, "getConnectable"), "getIdentifier");
    for (Object record : records) {
      Object flowFile = call(record, "getCurrent");
      Map<String, String> attributes = flowFile == null ? Map.of() : call(flowFile, "getAttributes");
      String uuid = attributes.get("uuid");
      // A child that a retry takes back has lost its attributes.
      if (uuid == null) continue;
      Object relationship = call(record, "getTransferRelationship");
      String type = call(record, "getType").toString();
      String from = idOf(call(record, "getOriginalQueue"));
      if (relationship == null || type.equals("CONTENTMISSING")) {
        moves.add(Arrays.asList("removed", componentId, uuid, from));
      } else if (type.equals("CREATE") && from != null) {
        // Only the clone for a further connection is born in a queue.
        moves.add(List.of("cloned", uuid, from));
      } else if (relationship == Reflect.get(relationship, "SELF")) {
        // A FlowFile that NiFi takes back for a retry has this attribute until it leaves.
        if (attributes.containsKey("retryCount." + componentId)) retries.add(List.of("retried", componentId, uuid));
      } else {
        String to = type.equals("DELETE") ? null : idOf(call(record, "getDestination"));
        Object copy = Arrays.asList(attributes, content(flowFile, call(context, "getContentRepository")));
        departures.add(new Departure(call(flowFile, "getQueueDateIndex"), uuid, attributes.get("filename"), call(relationship, "getName"), to, copy));
      }
    }
    departures.sort(Comparator.comparingLong(Departure::order));
  }

  void write() throws Exception {
    if (isEmpty()) return;
    long[] bounds = Journal.FLOW_FILES.append(departures.stream().map(Departure::copy).toList());
    List<Object> all = new ArrayList<>(List.of(List.of("commit", runs)));
    for (int at = 0; at < departures.size(); at++) {
      Departure each = departures.get(at);
      all.add(Arrays.asList("left", componentId, each.relationship, each.uuid, each.filename, each.queueId, bounds[at], bounds[at + 1] - bounds[at]));
    }
    all.addAll(moves);
    all.addAll(retries);
    Journal.MOVES.append(all);
    Hooks.MOVED.merge(componentId, (long) departures.size() + moves.size(), Long::sum);
  }

  /** A file, an offset and a length. */
  private static Object content(Object flowFile, Object contents) throws Exception {
    long size = call(flowFile, "getSize");
    if (size == 0) return null;
    Object claim = call(flowFile, "getContentClaim");
    long offset = Reflect.<Long>call(claim, "getOffset") + Reflect.<Long>call(flowFile, "getContentClaimOffset");
    // A stateless group wraps NiFi's repository.
    while (Reflect.has(contents.getClass(), "delegate")) contents = Reflect.get(contents, "delegate");
    return List.of(Journal.keep(call(contents, "getPath", claim, false)).toString(), offset, size);
  }

  private static String idOf(Object queue) throws Exception {
    return queue == null ? null : call(queue, "getIdentifier");
  }
}
