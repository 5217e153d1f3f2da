package nifitestkit.traces;

import static nifitestkit.Reflect.call;

import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import nifitestkit.Reflect;

/** The static state that NiFi's own NARs offer to flows. */
public final class Statics {
  private static final String NEXT_INT = "org.apache.nifi.attribute.expression.language.evaluation.functions.OneUpSequenceEvaluator";
  private static final String GROOVY = "groovy.lang.GroovySystem";

  private final Copies copies;

  public Statics(Instrumentation instrumentation) {
    copies = new Copies(instrumentation, (name, bytes) -> name.equals(NEXT_INT) || name.equals(GROOVY));
  }

  public void resetNextInt() throws ReflectiveOperationException {
    for (Class<?> type : copies.of(NEXT_INT)) ((AtomicLong) Reflect.field(type, "value").get(null)).set(0);
  }

  /** The names of the classes whose methods a Groovy script has changed. */
  public List<String> patchedClasses() throws ReflectiveOperationException {
    List<String> patched = new ArrayList<>();
    for (Class<?> type : copies.of(GROOVY)) {
      Object registry = type.getMethod("getMetaClassRegistry").invoke(null);
      // Only the default is nested in the registry. ExpandoMetaClass.enableGlobally() sets another.
      if (!call(registry, "getMetaClassCreationHandler").getClass().isMemberClass()) patched.add("every class");
      for (Iterator<?> each = call(registry, "iterator"); each.hasNext(); ) {
        Object methods = each.next();
        // ExecuteGroovyScript itself gives every script `REL_SUCCESS << flowFile` in this way.
        if (methods.getClass().getName().startsWith("org.apache.nifi.processors.groovyx.")) continue;
        Class<?> target = call(methods, "getTheClass");
        if (Nars.isOpen(target.getClassLoader())) patched.add(target.getName());
      }
    }
    return patched;
  }
}
