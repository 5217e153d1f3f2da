package nifitestkit.commands;

import static nifitestkit.Reflect.call;

import java.util.List;
import nifitestkit.Command;
import nifitestkit.flow.Group;

/** Asks NiFi to start the processors and ports of a group. */
public final class Start implements Command {
  @Override
  public Object run(List<String> arguments) throws Exception {
    Group group = Group.of(arguments.get(0));
    for (Object processor : group.scheduled("Processors", "START_PROCESSORS_FILTER")) call(call(processor, "getProcessGroup"), "startProcessor", processor, true);
    Group.each(group.scheduled("InputPorts", "START_PORTS_FILTER"), "startInputPort");
    Group.each(group.scheduled("OutputPorts", "START_PORTS_FILTER"), "startOutputPort");
    group.eachStateless("startProcessing");
    return true;
  }
}
