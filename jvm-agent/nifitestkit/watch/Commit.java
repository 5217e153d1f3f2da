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
  private String componentId;

  Commit(Object context) {
    this.context = context;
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
        Object copy = Arrays.asList(attributes, content(flowFile));
        departures.add(new Departure(call(flowFile, "getQueueDateIndex"), uuid, attributes.get("filename"), call(relationship, "getName"), to, copy));
      }
    }
    departures.sort(Comparator.comparingLong(Departure::order));
  }

  void write() throws Exception {
    if (departures.isEmpty() && moves.isEmpty() && retries.isEmpty()) return;
    long[] bounds = Journal.FLOW_FILES.append(departures.stream().map(Departure::copy).toList());
    List<Object> all = new ArrayList<>(List.of(List.of("commit", Runs.current())));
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
  private Object content(Object flowFile) throws Exception {
    long size = call(flowFile, "getSize");
    if (size == 0) return null;
    Object claim = call(flowFile, "getContentClaim");
    long offset = Reflect.<Long>call(claim, "getOffset") + Reflect.<Long>call(flowFile, "getContentClaimOffset");
    return List.of(Journal.keep(call(call(context, "getContentRepository"), "getPath", claim, false)).toString(), offset, size);
  }

  private static String idOf(Object queue) throws Exception {
    return queue == null ? null : call(queue, "getIdentifier");
  }
}
