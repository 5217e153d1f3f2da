package nifitestkit.commands;

import java.sql.DriverManager;
import java.util.List;
import nifitestkit.Agent;
import nifitestkit.Command;
import nifitestkit.Jdk;
import nifitestkit.traces.FileChanges;
import nifitestkit.traces.Requests;
import nifitestkit.traces.Scripts;
import nifitestkit.traces.SshProviders;
import nifitestkit.traces.Statics;

/** Begins to watch requests, files and classes, once in a JVM. Takes the arguments of Requests, and then those of FileChanges. */
public final class WatchTraces implements Command {
  static volatile Requests requests;
  static volatile FileChanges files;
  static volatile Statics statics;
  static volatile SshProviders sshProviders;
  static volatile Scripts scripts;

  @Override
  public Object run(List<String> arguments) throws Exception {
    Jdk.open(Object.class, "java.lang", "java.net", "java.security", "java.util", "java.util.concurrent", "javax.net.ssl", "jdk.internal.vm");
    Jdk.open(DriverManager.class, "java.sql");
    statics = new Statics(Agent.instrumentation);
    sshProviders = new SshProviders(Agent.instrumentation);
    Agent.instrumentation.addTransformer(scripts = new Scripts());
    requests = new Requests(arguments.get(0), arguments.get(1), arguments.get(2));
    files = new FileChanges(arguments.get(3), arguments.subList(4, arguments.size()));
    return true;
  }
}
