package nifitestkit.commands;

import static nifitestkit.Reflect.call;

import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import nifitestkit.Command;
import nifitestkit.Nifi;
import nifitestkit.Reflect;
import nifitestkit.Walk;
import nifitestkit.watch.Transactions;

/** The FlowFiles before a component, oldest first, with those that its open sessions hold, which REST cannot list. */
public final class Queued implements Command {
  private static final String QUEUED = "getIncomingConnections()/*/getFlowFileQueue()/queue";
  private static final String SESSIONS = "activeProcessSessionFactories/*keys/sessionMap/*keys";
  private static final String BINNED = "binManager/groupBinMap/*/*/session";

  @Override
  public Object run(List<String> arguments) throws Exception {
    Object component = Nifi.component(arguments.get(0));
    Object lifecycle = Nifi.lifecycle(component);
    List<Object> records = Walk.from(component, QUEUED + "/getActiveFlowFiles()/*");
    records.addAll(Walk.from(component, QUEUED + "/swapQueue/*"));
    records.addAll(Transactions.takenAt(component));
    List<Object> sessions = new ArrayList<>(lifecycle == null ? List.of() : Walk.from(lifecycle, SESSIONS));
    // NiFi holds its list of sessions weakly, so a garbage collection takes those of bins from it.
    if (Reflect.has(component.getClass(), "processorRef")) {
      Object processor = call(component, "getProcessor");
      if (Reflect.has(processor.getClass(), "binManager")) sessions.addAll(Walk.from(processor, BINNED));
      if (Reflect.has(processor.getClass(), "readyBins")) sessions.addAll(Walk.from(processor, "readyBins/*/session"));
    }
    for (Object session : sessions) {
      // NiFi 2.11 wraps each session.
      while (Reflect.has(session.getClass(), "delegate")) session = Reflect.get(session, "delegate");
      records.addAll(Walk.from(session, "unacknowledgedFlowFiles/*/*"));
    }

    Map<Long, Object> flowFiles = new TreeMap<>();
    for (Object record : records) {
      Object attributes = call(record, "getAttributes");
      flowFiles.put(call(record, "getId"), Map.of("attributes", attributes, "content", content(record)));
    }
    return new ArrayList<>(flowFiles.values());
  }

  private static byte[] content(Object record) throws Exception {
    Object claim = call(record, "getContentClaim");
    if (claim == null) return new byte[0];
    try (InputStream content = call(Reflect.get(Nifi.controller(), "contentRepository"), "read", claim)) {
      content.skipNBytes(Reflect.<Long>call(record, "getContentClaimOffset"));
      return content.readNBytes(Math.toIntExact(Reflect.<Long>call(record, "getSize")));
    }
  }
}
