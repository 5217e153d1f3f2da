package nifitestkit.traces;

import static nifitestkit.Reflect.call;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import nifitestkit.watch.Logs;

/** Reads the log of NiFi's web server for a request that may have changed NiFi. */
public final class Requests {
  /** The first one that was found. */
  public volatile String change;
  /** Whether the log has a format in which the keeper's requests can be told from others. */
  public volatile boolean hasSeenKeeper;

  public Requests(String loggerName, String keeperMark, String changePattern) throws ReflectiveOperationException {
    Pattern changes = Pattern.compile(changePattern);
    Object logger = Logs.logger(loggerName);
    call(logger, "setAdditive", false);
    call(logger, "setLevel", Class.forName("ch.qos.logback.classic.Level").getField("INFO").get(null));
    Logs.listen(logger, event -> {
      String line = event.toString();
      Matcher found = changes.matcher(line);
      if (line.contains(keeperMark)) hasSeenKeeper = true;
      else if (change == null && found.find()) change = found.group();
    });
  }
}
