package nifitestkit.boot;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;

/** What NiFi hashes of a NAR, to see if it has changed. One of the image's own cannot, so its first block is enough. */
public final class HashedPart extends FileInputStream {
  private final boolean isFixed;
  private boolean hasRead;

  public HashedPart(File file) throws IOException {
    super(file);
    isFixed = file.toPath().toRealPath().startsWith(NarLibrary.ALL.toRealPath());
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    if (isFixed && hasRead) return -1;
    hasRead = true;
    return super.read(buffer, offset, length);
  }
}
