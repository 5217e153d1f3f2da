package nifitestkit.mock;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;

/** The fields of a message between a mock and the test, as in src/common/fields.ts. */
final class Message {
  private final ByteBuffer fields;

  Message(InputStream stream) throws IOException {
    DataInputStream in = new DataInputStream(stream);
    byte[] body = new byte[in.readInt()];
    in.readFully(body);
    fields = ByteBuffer.wrap(body);
  }

  static void write(List<byte[]> fields, OutputStream stream) throws IOException {
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(stream));
    out.writeInt(fields.stream().mapToInt(field -> Integer.BYTES + field.length).sum());
    for (byte[] field : fields) {
      out.writeInt(field.length);
      out.write(field);
    }
    out.flush();
  }

  byte[] bytes() {
    int length = fields.getInt();
    if (length < 0) return null;
    byte[] field = new byte[length];
    fields.get(field);
    return field;
  }

  String text() {
    byte[] field = bytes();
    return field == null ? null : new String(field, UTF_8);
  }

  int number() {
    return Integer.parseInt(text());
  }
}
