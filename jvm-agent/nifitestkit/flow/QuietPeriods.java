package nifitestkit.flow;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import nifitestkit.ClassEdits;

/**
 * Ends the servers and clients that NiFi builds on Netty without a pause, such as ListenTCP, the cache server and SFTP.
 * As shipped they close their connections when they are stopped, and then idle for 100 ms or 2 s.
 */
public final class QuietPeriods implements ClassFileTransformer {
  private static final String IN_OWN_NAR = ".*/nifi-[^/]*\\.nar-unpacked/.*";

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] bytes) {
    return switch (String.valueOf(name)) {
      case "org/apache/nifi/event/transport/configuration/ShutdownQuietPeriod" -> ClassEdits.withNumber(ClassEdits.withNumber(bytes, 100, 0), 2000, 0);
      case "io/netty/util/concurrent/AbstractEventExecutorGroup" ->
          domain.getCodeSource().getLocation().getPath().matches(IN_OWN_NAR) ? ClassEdits.withNumber(bytes, 2, 0) : null;
      default -> null;
    };
  }
}
