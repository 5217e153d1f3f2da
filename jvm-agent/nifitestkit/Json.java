package nifitestkit;

import java.util.Base64;
import java.util.Map;

/** Writes maps, collections, numbers and booleans as such, bytes as base64, and anything else as its text. */
public final class Json {
  public static String of(Object value) {
    return write(new StringBuilder(), value).toString();
  }

  private static StringBuilder write(StringBuilder json, Object value) {
    if (value instanceof String text) return quote(json, text);
    if (value == null || value instanceof Number || value instanceof Boolean) return json.append(value);
    if (value instanceof byte[] bytes) return write(json, Base64.getEncoder().encodeToString(bytes));
    String comma = "";
    if (value instanceof Map<?, ?> map) {
      json.append('{');
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        write(write(json.append(comma), entry.getKey().toString()).append(':'), entry.getValue());
        comma = ",";
      }
      return json.append('}');
    }
    if (value instanceof Iterable<?> items) {
      json.append('[');
      for (Object item : items) {
        write(json.append(comma), item);
        comma = ",";
      }
      return json.append(']');
    }
    return quote(json, value.toString());
  }

  private static StringBuilder quote(StringBuilder json, String text) {
    json.append('"');
    int copied = 0;
    for (int at = 0; at < text.length(); at++) {
      char unit = text.charAt(at);
      if (unit >= ' ' && unit <= '~' && unit != '"' && unit != '\\') continue;
      json.append(text, copied, at).append("\\u").append(Integer.toHexString(0x10000 | unit), 1, 5);
      copied = at + 1;
    }
    return json.append(text.substring(copied)).append('"');
  }
}
