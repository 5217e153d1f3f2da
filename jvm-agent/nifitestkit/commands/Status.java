package nifitestkit.commands;

import static nifitestkit.Reflect.call;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import nifitestkit.Command;
import nifitestkit.Nifi;
import nifitestkit.Reflect;
import nifitestkit.flow.Stateless;
import nifitestkit.watch.Frames;
import nifitestkit.watch.Hooks;
import nifitestkit.watch.Journal;
import nifitestkit.watch.Transactions;

/**
 * One look at the flow. The arguments are the offset of the first unread move, whether to list the kernel's sockets, and
 * the id of each source with the paths, for Walk, to the messages that it holds. It reads in the direction in which data
 * moves, so that none slips between.
 */
public final class Status implements Command {
  private static final int INLINE_BYTES = 1 << 20;

  @Override
  public Object run(List<String> arguments) throws Exception {
    if (Hooks.fault != null) throw new IllegalStateException("A hook failed", Hooks.fault);
    String sockets = "";
    if (Boolean.parseBoolean(arguments.get(1))) {
      sockets = Files.readString(Path.of("/proc/net/tcp")) + Files.readString(Path.of("/proc/net/udp"));
    }
    List<Object> unfinished = List.copyOf(Frames.UNFINISHED.values());
    List<Object> sources = new ArrayList<>();
    for (String source : arguments.subList(2, arguments.size())) sources.add(source(List.of(source.split(" "))));
    Map<String, Integer> uncommitted = uncommitted();
    List<Object> queues = new ArrayList<>();
    for (Object connection : Reflect.list(call(Nifi.controller(), "getFlowManager"), "findAllConnections")) {
      Object queue = call(connection, "getFlowFileQueue");
      Object size = call(queue, "size");
      int count = call(size, "getObjectCount");
      if (count > 0) queues.add(List.<Object>of(call(queue, "getIdentifier"), count, call(size, "getByteCount"), call(queue, "getFlowFileAvailability")));
    }
    long from = Long.parseLong(arguments.get(0)), end = Journal.MOVES.length();
    byte[] moves = end == from || end - from > INLINE_BYTES ? new byte[0] : Journal.read(Journal.MOVES.path.toString(), from, (int) (end - from));
    return Map.of("sockets", sockets, "unfinished", unfinished, "sources", sources, "uncommitted", uncommitted, "queues", queues, "moves", moves, "movesEnd", end, "provenanceEnd", Journal.PROVENANCE.length());
  }

  private static Object source(List<String> words) throws Exception {
    Object component = Nifi.component(words.get(0));
    List<Object> held = new ArrayList<>();
    for (String path : words.subList(1, words.size())) held.add(Stateless.walk(component, path).stream().map(Status::plain).toList());
    Object runner = Stateless.runnerOf(component);
    long runs = Hooks.RUNS.getOrDefault(call(runner, "getIdentifier"), 0L);
    Object lifecycle = Nifi.lifecycle(runner);
    return List.of(runs, lifecycle != null && Reflect.<Integer>call(lifecycle, "getActiveThreadCount") > 0, held);
  }

  private static Object plain(Object value) {
    return value instanceof Collection<?> messages ? messages.size() : value;
  }

  /** How many FlowFiles are in the open sessions that have made any, by component id. */
  private static Map<String, Integer> uncommitted() throws Exception {
    Map<String, Integer> counts = Transactions.held();
    synchronized (Hooks.CREATORS) {
      for (Object session : new ArrayList<>(Hooks.CREATORS.keySet())) {
        int count = Reflect.<Map<?, ?>>get(session, "records").size();
        Object checkpoint = Reflect.get(session, "checkpoint");
        Map<?, ?> batched = checkpoint == null ? null : Reflect.get(checkpoint, "records");
        if (batched != null) count = Math.max(count, batched.size());
        if (count > 0) counts.merge(call(call(Reflect.get(session, "context"), "getConnectable"), "getIdentifier"), count, Integer::sum);
        else Hooks.CREATORS.remove(session, true);
      }
    }
    return counts;
  }
}
