package nifitestkit.commands;

import java.util.Collections;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSessionContext;
import nifitestkit.Command;
import nifitestkit.Nifi;

/** Has NiFi read its key files if they have changed, and ends its TLS sessions, which could be resumed without any certificate. */
public final class Rekey implements Command {
  @Override
  public Object run(List<String> arguments) throws Exception {
    ((Runnable) Nifi.bean("watchServiceMonitorCommand")).run();
    SSLContext context = (SSLContext) Nifi.bean("sslContext");
    for (SSLSessionContext sessions : List.of(context.getServerSessionContext(), context.getClientSessionContext())) {
      for (byte[] id : Collections.list(sessions.getIds())) if (sessions.getSession(id) instanceof SSLSession session) session.invalidate();
    }
    return true;
  }
}
