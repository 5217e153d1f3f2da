package nifitestkit.commands;

import static nifitestkit.Reflect.call;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import nifitestkit.Command;
import nifitestkit.Reflect;
import nifitestkit.flow.Group;

/** Takes a group. Gives the id that each thing in it had in the imported flow, and the processors with their verdicts. */
public final class Describe implements Command {
  @Override
  public Object run(List<String> arguments) throws Exception {
    Group group = Group.of(arguments.get(0));
    List<Object> members = new ArrayList<>();
    for (String kind : List.of("ProcessGroups", "Processors", "InputPorts", "OutputPorts", "Funnels", "Connections", "RemoteProcessGroups")) {
      members.addAll(group.all(kind));
    }
    for (Object remote : group.all("RemoteProcessGroups")) {
      for (String ports : List.of("getInputPorts", "getOutputPorts")) members.addAll(Reflect.list(remote, ports));
    }
    Map<Object, Object> ids = new HashMap<>();
    for (Object member : members) {
      Object id = call(member, "getIdentifier");
      Reflect.<Optional<?>>call(member, "getVersionedComponentId").ifPresent(given -> ids.put(id, given));
    }
    List<Object> processors = new ArrayList<>();
    for (Object processor : group.all("Processors")) processors.add(Map.of("id", call(processor, "getIdentifier"), "component", facts(processor)));
    return Map.of("ids", ids, "processors", processors);
  }

  private static Object facts(Object processor) throws Exception {
    String state = call(processor, "getScheduledState").toString();
    String status = call(processor, "getValidationStatus").toString();
    // A Python processor is invalid until it has loaded, and NiFi would look again only after some time.
    boolean loadsLate = Reflect.has(call(processor, "getProcessor").getClass(), "isLoaded()");
    if (!state.equals("DISABLED") && (status.equals("VALIDATING") || (loadsLate && status.equals("INVALID")))) call(processor, "performValidation");
    Object verdict = Reflect.<AtomicReference<?>>get(processor, "validationState").get();
    List<Object> relationships = new ArrayList<>();
    for (Object relationship : Reflect.list(processor, "getRelationships")) relationships.add(call(relationship, "getName"));
    return Map.of(
        "name", call(processor, "getName"),
        "state", state,
        "validationStatus", call(verdict, "getStatus"),
        "validationErrors", call(verdict, "getValidationErrors"),
        "relationships", relationships);
  }
}
