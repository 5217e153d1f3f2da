package nifitestkit.commands;

import java.io.ByteArrayOutputStream;
import java.util.List;
import nifitestkit.Command;
import nifitestkit.watch.Journal;

/** Gives parts of files, end to end. Each part is three arguments: a path, an offset and a length. */
public final class ReadFiles implements Command {
  @Override
  public Object run(List<String> arguments) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int at = 0; at < arguments.size(); at += 3) {
      bytes.write(Journal.read(arguments.get(at), Long.parseLong(arguments.get(at + 1)), Integer.parseInt(arguments.get(at + 2))));
    }
    return bytes.toByteArray();
  }
}
