package nifitestkit;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import java.util.logging.Logger;

/**
 * PostgreSQL's JDBC driver for the pools that cluster.postgres() serves. A pool has a new class loader in each test, and
 * would load the driver anew. Here its classes are loaded once, where no other component can find them.
 */
public final class PostgresDriver implements Driver {
  /** src/cluster/systems/postgres.ts puts it there. */
  private static final String JAR = "/tmp/resources/jdbc/postgresql.jar";
  private static Driver loaded;

  private static synchronized Driver real() {
    try {
      if (loaded == null) {
        ClassLoader loader = new URLClassLoader(new URL[] {new File(JAR).toURI().toURL()}, PostgresDriver.class.getClassLoader());
        loaded = (Driver) loader.loadClass("org.postgresql.Driver").getConstructor().newInstance();
      }
      return loaded;
    } catch (IOException | ReflectiveOperationException error) {
      throw new IllegalStateException("Could not load " + JAR, error);
    }
  }

  @Override
  public Connection connect(String url, Properties settings) throws SQLException {
    return real().connect(url, settings);
  }

  @Override
  public boolean acceptsURL(String url) throws SQLException {
    return real().acceptsURL(url);
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties settings) throws SQLException {
    return real().getPropertyInfo(url, settings);
  }

  @Override
  public int getMajorVersion() {
    return real().getMajorVersion();
  }

  @Override
  public int getMinorVersion() {
    return real().getMinorVersion();
  }

  @Override
  public boolean jdbcCompliant() {
    return real().jdbcCompliant();
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    return real().getParentLogger();
  }
}
