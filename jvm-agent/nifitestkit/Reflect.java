package nifitestkit;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reaches NiFi's objects by name, since its classes are in loaders of their own and differ between versions. */
public final class Reflect {
  private static final ClassValue<Map<String, List<Method>>> METHODS = new ClassValue<>() {
    @Override
    protected Map<String, List<Method>> computeValue(Class<?> type) {
      Map<String, List<Method>> methods = new HashMap<>();
      for (Method method : type.getMethods()) {
        if (method.trySetAccessible()) methods.computeIfAbsent(method.getName(), name -> new ArrayList<>()).add(method);
      }
      return methods;
    }
  };

  private static final ClassValue<Map<String, Field>> FIELDS = new ClassValue<>() {
    @Override
    protected Map<String, Field> computeValue(Class<?> type) {
      Map<String, Field> fields = new HashMap<>();
      for (Class<?> each = type; each != null; each = each.getSuperclass()) {
        for (Field field : each.getDeclaredFields()) if (field.trySetAccessible()) fields.putIfAbsent(field.getName(), field);
      }
      return fields;
    }
  };

  /** Calls a public method. */
  @SuppressWarnings("unchecked")
  public static <T> T call(Object target, String name, Object... arguments) throws ReflectiveOperationException {
    for (Method method : METHODS.get(target.getClass()).getOrDefault(name, List.of())) {
      if (takes(method, arguments)) return (T) method.invoke(target, arguments);
    }
    throw new NoSuchMethodException(target.getClass().getName() + "." + name);
  }

  /** Calls a method that gives a collection. */
  public static List<Object> list(Object target, String name) throws ReflectiveOperationException {
    return new ArrayList<>(Reflect.<Collection<?>>call(target, name));
  }

  @SuppressWarnings("unchecked")
  public static <T> T get(Object target, String name) throws ReflectiveOperationException {
    return (T) field(target.getClass(), name).get(target);
  }

  public static Field field(Class<?> type, String name) throws NoSuchFieldException {
    Field field = FIELDS.get(type).get(name);
    if (field == null) throw new NoSuchFieldException(type.getName() + "." + name);
    return field;
  }

  /** Whether a class has a field of this name, or a public method if the name ends in `()`. */
  public static boolean has(Class<?> type, String member) {
    return member.endsWith("()") ? METHODS.get(type).containsKey(member.replace("()", "")) : FIELDS.get(type).containsKey(member);
  }

  private static boolean takes(Executable method, Object[] arguments) {
    if (method.getParameterCount() != arguments.length) return false;
    Class<?>[] types = method.getParameterTypes();
    for (int index = 0; index < types.length; index++) {
      if (!types[index].isPrimitive() && arguments[index] != null && !types[index].isInstance(arguments[index])) return false;
    }
    return true;
  }
}
