package nifitestkit.boot;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import nifitestkit.ClassEdits;

/** Leaves out of NiFi's boot the work that serves only people at its canvas. A class that a release lacks is simply not changed. */
public final class Shortcuts implements ClassFileTransformer {
  private static final int KEY_ITERATIONS = 160_000;

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] bytes) {
    if (name == null) return null;
    // The history of changes to the canvas, whose aspects Spring would match against every method of every bean.
    if (name.startsWith("org/apache/nifi/audit/") && name.endsWith("Auditor")) {
      return ClassEdits.withText(bytes, "Lorg/aspectj/lang/annotation/Aspect;", "Lnifitestkit/boot/NoAspect;");
    }
    // NiFi builds its SAML login even where it is not configured, and each of these classes would start OpenSAML.
    if (name.startsWith("org/springframework/security/saml2/provider/") && name.contains("OpenSaml") && !name.contains("$")) {
      return ClassEdits.withEmptyMethods(bytes, method -> true);
    }
    // Jetty would read every class of the REST API for annotated servlets, and NiFi names all of its own in web.xml.
    if (name.startsWith("org/eclipse/jetty/") && name.endsWith("/AnnotationConfiguration")) {
      return ClassEdits.withEmptyMethods(bytes, "scanForAnnotations"::equals);
    }
    return switch (name) {
      case "org/apache/nifi/nar/FileDigestUtils" -> ClassEdits.withText(bytes, "java/io/FileInputStream", "nifitestkit/boot/HashedPart");
      // The key protects a flow file that ends with its container, and its password is the container's name.
      case "org/apache/nifi/encrypt/StandardPropertySecretKeyProvider" -> ClassEdits.withNumber(bytes, KEY_ITERATIONS, 1);
      // The database of that history.
      case "org/apache/nifi/admin/service/EntityStoreAuditService" -> ClassEdits.withEmptyMethods(bytes, method -> true);
      // Content viewers and the custom editors of processors are web applications of their own.
      case "org/apache/nifi/web/server/JettyServer" -> ClassEdits.withEmptyMethods(bytes, "identifyUiExtensionsForComponents"::equals);
      default -> null;
    };
  }
}
