package nifitestkit;

import java.util.List;

/** One job that the keeper can ask for, by the simple name of a class in nifitestkit.commands. */
public interface Command {
  /** Gives what Json can write. Commands may run at the same time. */
  Object run(List<String> arguments) throws Exception;
}
