package nifitestkit.commands;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import nifitestkit.Command;

/** Takes pairs of a path and bytes in base64url. The files belong to NiFi's user, as those from Docker would not. */
public final class AppendFiles implements Command {
  @Override
  public Object run(List<String> arguments) throws Exception {
    for (int at = 0; at < arguments.size(); at += 2) {
      Path path = Path.of(arguments.get(at));
      Files.createDirectories(path.getParent());
      Files.write(path, Base64.getUrlDecoder().decode(arguments.get(at + 1)), CREATE, APPEND);
    }
    return true;
  }
}
