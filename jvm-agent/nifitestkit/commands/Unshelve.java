package nifitestkit.commands;

import static nifitestkit.Reflect.call;

import java.util.List;
import nifitestkit.Command;
import nifitestkit.flow.Group;
import nifitestkit.flow.Instances;

/** Makes a shelved group as it was after its import: each processor and service is a new object, and is judged anew. */
public final class Unshelve implements Command {
  @Override
  public Object run(List<String> arguments) throws Exception {
    for (Object service : Group.of(arguments.get(0)).all("ControllerServices")) {
      Instances.renew(service);
      call(service, "resetValidationState");
    }
    for (Object processor : Shelve.disabled) {
      Instances.renew(processor);
      call(processor, "enable");
      call(processor, "resetValidationState");
    }
    Shelve.disabled = List.of();
    return true;
  }
}
