package nifitestkit;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Where the constants of a class file are. */
public final class ConstantPool {
  public static final int UTF8 = 1, LONG = 5, DOUBLE = 6, CLASS = 7, STRING = 8, FIELD = 9, METHOD = 10, INTERFACE_METHOD = 11, NAME_AND_TYPE = 12;
  /** The size of a constant after its tag, by tag. */
  private static final int[] SIZES = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
  private static final int COUNT_AT = 8;

  /** One more than the last constant's index. */
  public final int count;
  /** The offset of the first byte after the pool. */
  public final int end;
  /** The offset after each constant's tag, by index. An index that is not in use has zero. */
  final int[] starts;
  private final ByteBuffer file;

  public ConstantPool(byte[] bytes) {
    file = ByteBuffer.wrap(bytes);
    count = file.getChar(COUNT_AT);
    starts = new int[count];
    int at = COUNT_AT + 2;
    for (int index = 1; index < count; index++) {
      int tag = bytes[at];
      starts[index] = at + 1;
      at += 1 + SIZES[tag] + (tag == UTF8 ? file.getChar(at + 1) : 0);
      if (tag == LONG || tag == DOUBLE) index++;
    }
    end = at;
  }

  /** Whether a constant refers to a field or method of this name, in a class whose name ends as given. */
  public boolean isMember(int index, String ownerEnd, String name) {
    int start = index < count ? starts[index] : 0;
    if (start == 0 || file.get(start - 1) < FIELD || file.get(start - 1) > INTERFACE_METHOD) return false;
    return nameOf(file.getChar(start + 2)).equals(name) && nameOf(file.getChar(start)).endsWith(ownerEnd);
  }

  /** The names of the classes, or the string literals, by the tag. */
  public List<String> texts(int tag) {
    List<String> texts = new ArrayList<>();
    for (int index = 1; index < count; index++) if (starts[index] != 0 && file.get(starts[index] - 1) == tag) texts.add(nameOf(index));
    return texts;
  }

  /** The class file `bytes`, which has this pool's layout, with more constants at the pool's end. */
  public byte[] extended(byte[] bytes, int newCount, byte[] constants) {
    ByteBuffer result = ByteBuffer.allocate(bytes.length + constants.length);
    result.put(bytes, 0, end).put(constants).put(bytes, end, bytes.length - end);
    return result.putChar(COUNT_AT, (char) newCount).array();
  }

  private String nameOf(int index) {
    int text = starts[file.getChar(starts[index])];
    return new String(file.array(), text + 2, file.getChar(text), US_ASCII);
  }
}
