package nifitestkit.mock;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.SupportsBatching;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.Validator;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.exception.ProcessException;

/** Asks the test what to do with each FlowFile. src/catalog/mock.ts describes its properties and its messages. */
@SupportsBatching
@InputRequirement(InputRequirement.Requirement.INPUT_REQUIRED)
public final class Mock extends AbstractProcessor {
  private static final PropertyDescriptor HOST = property("Host");
  private static final PropertyDescriptor PORT = property("Port");
  private static final PropertyDescriptor KEY = property("Key");
  private static final PropertyDescriptor RELATIONSHIPS = property("Relationships");

  private volatile Set<Relationship> relationships = Set.of();

  @Override
  protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
    return List.of(HOST, PORT, KEY, RELATIONSHIPS);
  }

  @Override
  public Set<Relationship> getRelationships() {
    return relationships;
  }

  @Override
  public void onPropertyModified(PropertyDescriptor descriptor, String oldValue, String newValue) {
    if (!descriptor.equals(RELATIONSHIPS) || newValue == null) return;
    relationships =
        Arrays.stream(newValue.split(","))
            .map(name -> relationship(URLDecoder.decode(name, UTF_8)))
            .collect(Collectors.toSet());
  }

  @Override
  public void onTrigger(ProcessContext context, ProcessSession session) {
    FlowFile input = session.get();
    if (input == null) return;
    Message answer = ask(context, session, input);
    int count = answer.number();
    if (count == 0) {
      session.rollback(true);
      return;
    }
    String transitUri = answer.text();
    List<FlowFile> outputs = new ArrayList<>(List.of(input));
    while (outputs.size() < count) outputs.add(session.clone(input));
    if (transitUri != null) session.getProvenanceReporter().send(input, transitUri, false);
    for (FlowFile output : outputs) apply(answer, session, output);
  }

  private static Message ask(ProcessContext context, ProcessSession session, FlowFile input) {
    String host = context.getProperty(HOST).getValue();
    try (InputStream content = session.read(input);
        Socket socket = new Socket(host, context.getProperty(PORT).asInteger())) {
      List<byte[]> fields = new ArrayList<>();
      fields.add(context.getProperty(KEY).getValue().getBytes(UTF_8));
      fields.add(content.readAllBytes());
      input.getAttributes().forEach((name, value) -> fields.addAll(List.of(name.getBytes(UTF_8), value.getBytes(UTF_8))));
      socket.setTcpNoDelay(true);
      Message.write(fields, socket.getOutputStream());
      return new Message(socket.getInputStream());
    } catch (IOException error) {
      throw new ProcessException("The mock could not reach the test", error);
    }
  }

  private static void apply(Message answer, ProcessSession session, FlowFile flowFile) {
    Relationship to = relationship(answer.text());
    if (answer.number() == 1) flowFile = session.penalize(flowFile);
    byte[] content = answer.bytes();
    if (content != null) flowFile = session.write(flowFile, out -> out.write(content));
    for (int left = answer.number(); left > 0; left--) {
      String name = answer.text();
      String value = answer.text();
      flowFile = value == null ? session.removeAttribute(flowFile, name) : session.putAttribute(flowFile, name, value);
    }
    session.transfer(flowFile, to);
  }

  private static PropertyDescriptor property(String name) {
    return new PropertyDescriptor.Builder().name(name).required(true).addValidator(Validator.VALID).build();
  }

  private static Relationship relationship(String name) {
    return new Relationship.Builder().name(name).build();
  }
}
