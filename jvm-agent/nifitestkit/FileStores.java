package nifitestkit;

import static nifitestkit.ClockRedirector.ascii;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * GetFile and ListFile ask which attributes each file's file system has, and the JDK reads the table of mounts each time.
 * The answer is the same for all files of a device, so this keeps it.
 */
public final class FileStores implements ClassFileTransformer {
  private static final String PACKAGE = "org/apache/nifi/processors/standard/";
  private static final Map<Object, FileStore> BY_DEVICE = new ConcurrentHashMap<>();

  public static FileStore getFileStore(Path file) throws IOException {
    Object device = Files.getAttribute(file, "unix:dev");
    if (!BY_DEVICE.containsKey(device)) BY_DEVICE.put(device, Files.getFileStore(file));
    return BY_DEVICE.get(device);
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] bytes) {
    if (!(PACKAGE + "GetFile").equals(name) && !(PACKAGE + "ListFile").equals(name)) return null;
    byte[][] owners = {ascii("java/nio/file/Files")}, methods = {ascii("getFileStore")};
    return ClockRedirector.redirected(bytes, owners, methods, ascii("nifitestkit/FileStores"));
  }
}
