package nifitestkit.commands;

import java.io.File;
import java.util.List;
import nifitestkit.Command;
import nifitestkit.Nifi;
import nifitestkit.Reflect;
import nifitestkit.boot.NarLibrary;

/** Takes ids of the image's NARs, or `*` for all, and loads those that NiFi does not have yet. Gives their number. */
public final class LoadNars implements Command {
  @Override
  public Object run(List<String> ids) throws Exception {
    List<File> files = NarLibrary.add(ids.contains("*") ? null : ids);
    if (files.isEmpty()) return 0;
    ClassLoader framework = Nifi.controller().getClass().getClassLoader();
    Object loader = framework.loadClass("org.apache.nifi.nar.NarLoaderHolder").getMethod("getNarLoader").invoke(null);
    ClassLoader own = Thread.currentThread().getContextClassLoader();
    Thread.currentThread().setContextClassLoader(framework);
    try {
      Reflect.call(loader, "load", files);
    } finally {
      Thread.currentThread().setContextClassLoader(own);
    }
    return files.size();
  }
}
