package nifitestkit.watch;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassFileTransformer;
import java.nio.ByteBuffer;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import nifitestkit.ConstantPool;

/**
 * Turns a few calls of the framework and the JDK into calls of hooks, as classes load. Each new instruction has the length of
 * the old one, so no offset or stack map changes.
 */
public final class HookWeaver implements ClassFileTransformer {
  private static final byte GET_FIELD = (byte) 0xb4, VIRTUAL = (byte) 0xb6, STATIC = (byte) 0xb8, INTERFACE = (byte) 0xb9;
  private static final String OBJECT = "Ljava/lang/Object;";
  private static final String SESSION = "org/apache/nifi/controller/repository/StandardProcessSession";
  private static final String REPORTER = "org/apache/nifi/controller/repository/StandardProvenanceReporter";
  private static final String TASK = "org/apache/nifi/controller/tasks/ConnectableTask";
  private static final String SCHEDULER = "org/apache/nifi/controller/scheduling/TimerDrivenSchedulingAgent";
  private static final String DECODER = "io/netty/handler/codec/DelimiterBasedFrameDecoder";
  private static final String GROUP_TASK = "org/apache/nifi/controller/tasks/StatelessFlowTask";
  private static final String GROUP_PASS = "org/apache/nifi/stateless/flow/StandardStatelessFlowCurrent";
  private static final String DESCRIPTOR = "Ljava/io/FileDescriptor;";

  /**
   * In the class `in`, the hook of the method's name replaces each call of `owner.method`. If `field` is set, the hook
   * replaces the read of that field before the call instead, and so gets the object that makes the call.
   */
  private record Call(String in, String owner, String method, String field, String hookType) {
    String hookClass() {
      if (in.startsWith(GROUP_TASK) || in.equals(GROUP_PASS)) return "nifitestkit/watch/Transactions";
      if (in.equals(DECODER)) return "nifitestkit/watch/Frames";
      return in.equals(SCHEDULER) ? "nifitestkit/Turns" : in.startsWith("org/") ? "nifitestkit/watch/Hooks" : "java/io/TestkitFiles";
    }
  }

  private static final List<Call> CALLS = List.of(
      new Call(SESSION, "RepositoryContext", "getFlowFileRepository", "context", "(" + OBJECT + ")" + OBJECT),
      new Call(SESSION, "RepositoryContext", "getNextFlowFileSequence", "context", "(" + OBJECT + ")" + OBJECT),
      new Call(SESSION, "FlowFileRepository", "updateRepository", null, "(" + OBJECT + OBJECT + ")V"),
      new Call(SESSION, "ProvenanceEventRepository", "registerEvents", null, "(" + OBJECT + OBJECT + ")V"),
      new Call(SESSION, "ProvenanceEventRepository", "registerEvent", null, "(" + OBJECT + OBJECT + ")V"),
      new Call(SESSION, "FlowFileQueue", "putAll", null, "(" + OBJECT + OBJECT + ")V"),
      new Call(SCHEDULER, "FlowEngine", "scheduleWithFixedDelay", null,
          "(" + OBJECT + "Ljava/lang/Runnable;JJLjava/util/concurrent/TimeUnit;)Ljava/util/concurrent/ScheduledFuture;"),
      new Call(SCHEDULER, "LifecycleState", "setFutures", null, "(" + OBJECT + OBJECT + ")V"),
      new Call(GROUP_TASK, "StatelessDataflow", "trigger", null, "(" + OBJECT + OBJECT + ")" + OBJECT),
      new Call(GROUP_TASK, "DataflowTrigger", "getResult", null, "(" + OBJECT + "JLjava/util/concurrent/TimeUnit;)Ljava/util/Optional;"),
      new Call(GROUP_TASK, "TriggerResult", "acknowledge", null, "(" + OBJECT + ")V"),
      new Call(GROUP_TASK, "TriggerResult", "abort", null, "(" + OBJECT + "Ljava/lang/Throwable;)V"),
      new Call(GROUP_TASK, "ConnectionUtils$FlowFileCloneResult", "distributeFlowFiles", null, "(" + OBJECT + ")I"),
      new Call(GROUP_TASK + "$BridgingFlowFileSupplier", "FlowFileQueue", "poll", null, "(" + OBJECT + OBJECT + ")" + OBJECT),
      new Call(GROUP_PASS, "Connectable", "onTrigger", null, "(" + OBJECT.repeat(3) + ")V"),
      new Call(REPORTER, "ProvenanceEventRepository", "registerEvent", null, "(" + OBJECT + OBJECT + ")V"),
      new Call(TASK, "LifecycleState", "incrementActiveThreadCount", null, "(" + OBJECT + OBJECT + ")I"),
      new Call(TASK, "LifecycleState", "decrementActiveThreadCount", null, "(" + OBJECT + ")I"));
  private static final Set<Call> WOVEN = ConcurrentHashMap.newKeySet();

  private final List<Call> calls;
  private final Set<String> classes = new HashSet<>();

  public HookWeaver() {
    this(CALLS);
  }

  private HookWeaver(List<Call> calls) {
    this.calls = calls;
    for (Call call : calls) classes.add(call.in);
  }

  /**
   * Where the JDK closes a file. These classes load after the agent. FileDescriptor does not, and once any class has
   * been redefined, Java 21 can crash as it reads others from the archive of a primed image.
   */
  public static HookWeaver ofJdk() {
    return new HookWeaver(List.of(
        new Call("java/io/FileOutputStream$1", "FileDescriptor", "close", null, "(" + DESCRIPTOR + ")V"),
        new Call("sun/nio/ch/FileChannelImpl$Closer", "JavaIOFileDescriptorAccess", "close", null, "(" + OBJECT + DESCRIPTOR + ")V")));
  }

  /** Where ListenTCP and ListenSyslog cut a connection's bytes into messages. Netty is in the NARs that use it. */
  public static HookWeaver ofNetty() {
    return new HookWeaver(List.of(new Call(DECODER, "DelimiterBasedFrameDecoder", "decode", null, "(" + OBJECT.repeat(3) + ")" + OBJECT)));
  }

  /** The calls that this NiFi does not make where they are expected. */
  public static List<String> missing(ClassLoader framework) throws ClassNotFoundException {
    for (Call call : CALLS) framework.loadClass(call.in.replace('/', '.'));
    return CALLS.stream().filter(call -> !WOVEN.contains(call)).map(call -> call.owner + "." + call.method + " in " + call.in).toList();
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] original) {
    if (!classes.contains(name)) return null;
    byte[] bytes = original.clone();
    ConstantPool pool = new ConstantPool(bytes);
    ByteArrayOutputStream added = new ByteArrayOutputStream();
    int count = pool.count;
    for (Call call : calls) {
      if (!call.in.equals(name)) continue;
      count = addHook(new DataOutputStream(added), count, call);
      if (replace(bytes, pool, call, count - 1)) WOVEN.add(call);
    }
    return pool.extended(bytes, count, added.toByteArray());
  }

  private static boolean replace(byte[] bytes, ConstantPool pool, Call call, int hook) {
    ByteBuffer file = ByteBuffer.wrap(bytes);
    boolean isFound = false;
    for (int at = pool.end; at < bytes.length - 4; at++) {
      boolean isInterface = bytes[at] == INTERFACE && bytes[at + 4] == 0;
      if (!(isInterface || bytes[at] == VIRTUAL) || !pool.isMember(file.getChar(at + 1), "/" + call.owner, call.method)) continue;
      int start = call.field == null ? at : at - 3;
      if (call.field != null && !(bytes[start] == GET_FIELD && pool.isMember(file.getChar(start + 1), call.in, call.field))) return false;
      if (call.field == null && isInterface) Arrays.fill(bytes, at + 3, at + 5, (byte) 0);
      file.put(start, STATIC).putChar(start + 1, (char) hook);
      isFound = true;
    }
    return isFound;
  }

  /** Writes six constants, the last of which refers to the hook. Gives the new count of constants. */
  private static int addHook(DataOutputStream constants, int first, Call call) {
    try {
      for (String text : List.of(call.hookClass(), call.method, call.hookType)) {
        constants.write(ConstantPool.UTF8);
        constants.writeUTF(text);
      }
      constants.write(ConstantPool.CLASS);
      constants.writeChar(first);
      constants.write(ConstantPool.NAME_AND_TYPE);
      constants.writeInt((first + 1) << 16 | (first + 2));
      constants.write(ConstantPool.METHOD);
      constants.writeInt((first + 3) << 16 | (first + 4));
      return first + 6;
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
