package nifitestkit.commands;

import static nifitestkit.Reflect.call;

import java.util.List;
import java.util.concurrent.ExecutorService;
import nifitestkit.Command;
import nifitestkit.Nifi;
import nifitestkit.Reflect;
import nifitestkit.flow.Group;
import nifitestkit.watch.Logs;

/** Deletes a group that was asked to stop, with its FlowFiles. False if it is not yet ready for that. */
public final class Remove implements Command {
  @Override
  public Object run(List<String> arguments) throws Exception {
    Group group = Group.of(arguments.get(0));
    if (!group.drain() || !silenceRemoteGroups(group)) return false;
    call(Nifi.rootGroup(), "removeProcessGroup", group.node());
    // Each queue's locks have loggers of their own, so every import would be slower than the last.
    Logs.forgetBelow("org.apache.nifi.util.concurrency.TimedLock");
    return true;
  }

  /** Left to itself, a deleted remote group still calls its site three seconds after its import, when the next test runs. */
  private static boolean silenceRemoteGroups(Group group) throws ReflectiveOperationException {
    boolean areSilent = true;
    for (Object remote : group.all("RemoteProcessGroups")) {
      ExecutorService calls = Reflect.get(remote, "backgroundThreadExecutor");
      calls.shutdownNow();
      areSilent &= calls.isTerminated();
    }
    return areSilent;
  }
}
