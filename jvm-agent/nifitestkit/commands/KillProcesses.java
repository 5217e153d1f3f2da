package nifitestkit.commands;

import java.util.List;
import nifitestkit.Command;

/** Kills the processes that have started in this container since Mark. A processor that waits for one can then stop. */
public final class KillProcesses implements Command {
  @Override
  public Object run(List<String> arguments) {
    return Mark.processes.killNew();
  }
}
