package nifitestkit.flow;

import static nifitestkit.Reflect.call;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import nifitestkit.Nifi;
import nifitestkit.Reflect;

/** The objects behind the processors and services of a flow that stays imported. */
public final class Instances {
  private static final ClassValue<Boolean> CLEANS_UP = new ClassValue<>() {
    @Override
    protected Boolean computeValue(Class<?> type) {
      for (Method method : type.getMethods()) {
        for (Annotation each : method.getAnnotations()) if (each.annotationType().getSimpleName().equals("OnRemoved")) return true;
      }
      return false;
    }
  };

  /** Whether a component runs code when it is removed. */
  public static boolean cleansUp(Object component) throws ReflectiveOperationException {
    return CLEANS_UP.get(call(component, "getComponent").getClass());
  }

  /** Gives a component a new object, as NiFi does when one is terminated, and no stored state. */
  public static void renew(Object component) throws ReflectiveOperationException {
    Object states = call(Nifi.controller(), "getStateManagerProvider");
    Object id = call(component, "getIdentifier");
    call(states, "onComponentRemoved", id);
    Object classPath = call(component, "getAdditionalClasspathResources", Reflect.list(component, "getPropertyDescriptors"));
    Object type = call(component, "getCanonicalClassName"), bundle = call(component, "getBundleCoordinate");
    call(call(Nifi.controller(), "getReloadComponent"), "reload", component, type, bundle, classPath);
  }
}
