package nifitestkit.commands;

import java.util.List;
import nifitestkit.Command;
import nifitestkit.traces.Nars;

/** Loads the classes of NARs anew. Takes the group and the version whose NARs stay as they are. */
public final class RenewNars implements Command {
  @Override
  public Object run(List<String> arguments) throws Exception {
    Nars.renew(arguments.get(0), arguments.get(1));
    return true;
  }
}
