package nifitestkit.traces;

import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import nifitestkit.PostgresDriver;
import nifitestkit.Reflect;

/** The JDBC drivers that are registered with the JVM. */
public final class Drivers {
  /** Takes out those that a flow brought. One from the image stays, since its class registers it only once. */
  public static void deregister() throws ReflectiveOperationException {
    List<?> registered = (List<?>) Reflect.field(DriverManager.class, "registeredDrivers").get(null);
    for (Object entry : new ArrayList<>(registered)) {
      Object driver = Reflect.get(entry, "driver");
      if (driver instanceof PostgresDriver || !Nars.isOpen(driver.getClass().getClassLoader())) registered.remove(entry);
    }
  }
}
