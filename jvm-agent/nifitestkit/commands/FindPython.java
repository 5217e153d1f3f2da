package nifitestkit.commands;

import static nifitestkit.Reflect.call;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import nifitestkit.Command;
import nifitestkit.Nifi;
import nifitestkit.Reflect;

/** Has NiFi forget its Python processors and look for them anew. Gives the name and the Java interface of each. */
public final class FindPython implements Command {
  @Override
  public Object run(List<String> arguments) throws Exception {
    Object extensions = Nifi.extensions();
    // NiFi removes a type only with its NAR, and a folder has none.
    for (Collection<?> definitions : Reflect.<Map<?, Collection<?>>>get(extensions, "definitionMap").values()) {
      for (Object definition : List.copyOf(definitions)) {
        if (!call(definition, "getRuntime").toString().equals("PYTHON")) continue;
        Method remove = extensions.getClass().getDeclaredMethod("removeExtensionDefinition", definition.getClass());
        remove.setAccessible(true);
        remove.invoke(extensions, definition);
      }
    }
    call(extensions, "discoverPythonExtensions", Reflect.<Object>get(Nifi.controller(), "pythonBundle"));
    List<Object> types = new ArrayList<>();
    for (Object details : Reflect.list(call(Nifi.controller(), "getPythonBridge"), "getProcessorTypes")) {
      types.add(List.<Object>of(call(details, "getProcessorType"), call(details, "getInterface")));
    }
    return types;
  }
}
