package nifitestkit.traces;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.security.Provider;
import java.security.Security;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import nifitestkit.ConstantPool;
import nifitestkit.Reflect;

/**
 * The security providers that NiFi's SSH library adds to the JVM on its first use. Left there, they would give a later
 * flow algorithms that it lacks in a new NiFi.
 */
public final class SshProviders {
  /** For SSHJ and for its successor, the static fields that say it has added them. The first is a flag. */
  private static final Map<String, List<String>> RECORDS = Map.of(
      "net.schmizz.sshj.common.SecurityUtils", List.of("registrationDone", "securityProvider"),
      "org.apache.sshd.common.util.security.SecurityUtils",
      List.of("REGISTRATION_STATE_HOLDER", "REGISTERED_PROVIDERS", "SECURITY_ENTITY_FACTORIES", "DEFAULT_PROVIDER_HOLDER"));
  private static final List<String> ADDED = List.of("BC", "EdDSA");

  private final List<Provider> before = List.of(Security.getProviders());
  private final Copies libraries, others;

  public SshProviders(Instrumentation instrumentation) {
    libraries = new Copies(instrumentation, (name, bytes) -> RECORDS.containsKey(name));
    others = new Copies(instrumentation, (name, bytes) -> bytes != null && addsProviders(name, new ConstantPool(bytes)));
  }

  /** Takes the providers out, and has the library add them again on its next use. */
  public void undo() throws ReflectiveOperationException {
    // Another library may have found a provider there, and rely on it from now on.
    if (Security.getProviders().length == before.size() || !others.all().isEmpty()) return;
    for (Class<?> library : libraries.all()) {
      List<String> fields = RECORDS.get(library.getName());
      if (!fields.stream().allMatch(name -> Reflect.has(library, name))) return;
      if (!Reflect.field(library, fields.get(0)).get(null).toString().equals("true")) continue;
      for (String name : fields) empty(Reflect.field(library, name));
      for (String name : ADDED) if (before.stream().noneMatch(each -> each.getName().equals(name))) Security.removeProvider(name);
    }
  }

  private static boolean addsProviders(String name, ConstantPool pool) {
    if (name.startsWith("net.schmizz.") || name.startsWith("org.apache.sshd.") || !pool.texts(ConstantPool.CLASS).contains("java/security/Security")) return false;
    for (int index = 1; index < pool.count; index++) {
      if (pool.isMember(index, "java/security/Security", "addProvider") || pool.isMember(index, "java/security/Security", "insertProviderAt")) return true;
    }
    return false;
  }

  private static void empty(Field field) throws IllegalAccessException {
    Object value = field.get(null);
    if (value instanceof AtomicBoolean flag) flag.set(false);
    else if (value instanceof AtomicReference<?> reference) reference.set(null);
    else if (value instanceof Map<?, ?> map) map.clear();
    else field.set(null, value instanceof Boolean ? Boolean.FALSE : null);
  }
}
