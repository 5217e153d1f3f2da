<settings>
  <mirrors>
    <!-- Third-party POMs name repositories of their own, which Maven would try one by one. -->
    <mirror>
      <id>central-only</id>
      <mirrorOf>*,!central</mirrorOf>
      <url>https://blocked.invalid</url>
      <blocked>true</blocked>
    </mirror>
  </mirrors>
</settings>
