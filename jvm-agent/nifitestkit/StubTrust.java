package nifitestkit;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.Security;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.ManagerFactoryParameters;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.TrustManagerFactorySpi;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Has the JVM's default trust take the test's HTTPS stubs for public servers. A trust store that a flow names is left as
 * it is. The stubs are looked up at each handshake, since the JVM keeps its default context from one test to the next.
 */
final class StubTrust {
  /** STUB_AUTHORITIES in src/common/shared-paths.ts. */
  private static final File FOLDER = new File("/tmp/resources/.stubs");
  private static final Integer DNS_NAME = 2;

  /** The factory stays in SunJSSE, since Java asks no other provider's for its default trust. */
  static void install() {
    try {
      Provider jsse = Security.getProvider("SunJSSE");
      Provider.Service original = jsse.getService("TrustManagerFactory", "PKIX");
      Jdk.open(Provider.class, "java.security", "sun.security.ssl");
      // A service that has been replaced refuses to make instances.
      Constructor<?> make = Class.forName(original.getClassName()).getConstructor();
      Method put = Provider.class.getDeclaredMethod("putService", Provider.Service.class);
      put.setAccessible(true);
      List<String> aliases = List.of("SunPKIX", "X509", "X.509");
      put.invoke(jsse, new Provider.Service(jsse, original.getType(), "PKIX", Factory.class.getName(), aliases, null) {
        @Override
        public Object newInstance(Object parameter) throws NoSuchAlgorithmException {
          try {
            return new Factory(new TrustManagerFactory((TrustManagerFactorySpi) make.newInstance(), jsse, "PKIX") {});
          } catch (ReflectiveOperationException error) {
            throw new NoSuchAlgorithmException(error);
          }
        }
      });
    } catch (ReflectiveOperationException | RuntimeException error) {
      // A JVM with another provider keeps its own trust, and its flows need an SSL Context Service for a stub.
      error.printStackTrace();
    }
  }

  /** The authority of each stub, by the stub's host name. */
  private static Map<String, X509Certificate> authorities() {
    Map<String, X509Certificate> authorities = new HashMap<>();
    File[] files = FOLDER.listFiles();
    for (File file : files == null ? new File[0] : files) {
      try (InputStream pem = new FileInputStream(file)) {
        authorities.put(file.getName(), (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(pem));
      } catch (IOException | CertificateException gone) {
        // The test has ended meanwhile.
      }
    }
    return authorities;
  }

  /** The authority that has issued a certificate to a stub, or null. */
  private static X509Certificate authorityOf(X509Certificate certificate) {
    try {
      if (certificate.getSubjectAlternativeNames() == null) return null;
      Map<String, X509Certificate> authorities = authorities();
      for (List<?> name : certificate.getSubjectAlternativeNames()) {
        if (!name.get(0).equals(DNS_NAME) || !authorities.containsKey(name.get(1))) continue;
        certificate.verify(authorities.get(name.get(1)).getPublicKey());
        return authorities.get(name.get(1));
      }
      return null;
    } catch (GeneralSecurityException otherIssuer) {
      return null;
    }
  }

  private static final class Factory extends TrustManagerFactorySpi {
    private final TrustManagerFactory original;
    private boolean isDefault;

    Factory(TrustManagerFactory original) {
      this.original = original;
    }

    @Override
    protected void engineInit(KeyStore store) throws KeyStoreException {
      original.init(store);
      isDefault = store == null;
    }

    @Override
    protected void engineInit(ManagerFactoryParameters parameters) throws InvalidAlgorithmParameterException {
      original.init(parameters);
      isDefault = false;
    }

    @Override
    protected TrustManager[] engineGetTrustManagers() {
      TrustManager[] managers = original.getTrustManagers();
      return isDefault ? new TrustManager[] {new Manager((X509ExtendedTrustManager) managers[0])} : managers;
    }
  }

  /** NiFi's SSL Context Services take only a manager of the extended kind. */
  private static final class Manager extends X509ExtendedTrustManager {
    private final X509ExtendedTrustManager original;

    Manager(X509ExtendedTrustManager original) {
      this.original = original;
    }

    /** A stub's certificate gets all of Java's checks, its host name included, against the stub's authority. */
    private X509ExtendedTrustManager judgeOf(X509Certificate[] chain) throws CertificateException {
      X509Certificate authority = authorityOf(chain[0]);
      if (authority == null) return original;
      try {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        store.setCertificateEntry("stub", authority);
        TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
        factory.init(store);
        return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
      } catch (IOException | GeneralSecurityException error) {
        throw new CertificateException(error);
      }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
      judgeOf(chain).checkServerTrusted(chain, type);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
      judgeOf(chain).checkServerTrusted(chain, type, socket);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
      judgeOf(chain).checkServerTrusted(chain, type, engine);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
      original.checkClientTrusted(chain, type);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
      original.checkClientTrusted(chain, type, socket);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
      original.checkClientTrusted(chain, type, engine);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return Stream.concat(Stream.of(original.getAcceptedIssuers()), authorities().values().stream().distinct())
          .toArray(X509Certificate[]::new);
    }
  }
}
