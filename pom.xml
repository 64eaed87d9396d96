<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>tornadonative</groupId>
  <artifactId>tornado-native</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>TornadoVM's JNI libraries in Rust. Packaging leaves them in dist.</description>

  <!-- A user may choose either. -->
  <licenses>
    <license>
      <name>MIT</name>
      <url>https://opensource.org/license/mit</url>
    </license>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <modules>
    <!-- What is shipped. -->
    <module>java/counters</module>
    <module>java/guard</module>
    <module>java/natives</module>
    <module>java/agent</module>
    <!-- The commands behind scripts/. -->
    <module>java/tools/demo</module>
    <module>java/tools/replay</module>
    <module>java/tools/sdk-tools</module>
    <!-- The tests of the libraries. -->
    <module>java/testing/bindings</module>
    <module>java/testing/test-kit</module>
    <module>java/testing/cuda-tests</module>
    <module>java/testing/levelzero-tests</module>
    <module>java/testing/opencl-tests</module>
    <module>java/testing/ptx-tests</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <root.dir>${maven.multiModuleProjectDirectory}</root.dir>
    <!-- -Dcargo.skip keeps what Cargo last built; -Dcargo.packages="-p opencl-jni" narrows its build. -->
    <cargo.skip>false</cargo.skip>
    <cargo.packages>--workspace</cargo.packages>
    <!-- The options that every test JVM needs, shared with runs that do without Maven. -->
    <test.jvm>"@${root.dir}/java/testing/test-kit/jvm.options" "-Djava.library.path=${root.dir}/dist/lib"</test.jvm>
    <!-- Runs of one module at the same time each need a name, which keeps their files apart. -->
    <test.run>usual</test.run>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.13.4</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>tornadonative</groupId>
        <artifactId>bindings</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>tornadonative</groupId>
        <artifactId>counters</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>tornadonative</groupId>
        <artifactId>test-kit</artifactId>
        <version>${project.version}</version>
        <scope>test</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <finalName>${project.artifactId}</finalName>

    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.0</version>
          <configuration>
            <compilerArgs>
              <arg>-Xlint:all</arg>
              <arg>-Werror</arg>
              <!-- Otherwise each place that joins strings generates classes while the JVM starts. -->
              <arg>-XDstringConcat=inline</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
          <configuration>
            <skipIfEmpty>true</skipIfEmpty>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-antrun-plugin</artifactId>
          <version>3.1.0</version>
        </plugin>
        <plugin>
          <groupId>kr.motd.maven</groupId>
          <artifactId>os-maven-plugin</artifactId>
          <version>1.7.1</version>
          <executions>
            <execution>
              <phase>initialize</phase>
              <goals>
                <goal>detect</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
          <configuration>
            <!-- Only this POM, the agent, the natives and the counters are for other projects. -->
            <skip>true</skip>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.3</version>
          <configuration>
            <argLine>${test.jvm}</argLine>
            <!-- The JVM's logs land in the working directory. -->
            <workingDirectory>${project.build.directory}/run-${test.run}</workingDirectory>
            <tempDir>surefire-${test.run}</tempDir>
            <forkedProcessTimeoutInSeconds>900</forkedProcessTimeoutInSeconds>
            <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
            <systemPropertyVariables>
              <tests.root>${root.dir}</tests.root>
              <!-- Tests provoke errors by the hundred. Those that check the log do so in a child JVM. -->
              <tornado.native.log>off</tornado.native.log>
            </systemPropertyVariables>
            <environmentVariables>
              <!-- Child JVMs inherit this. A test of the cache on disk names a folder of its own. -->
              <TORNADO_NATIVE_CACHE>memory</TORNADO_NATIVE_CACHE>
            </environmentVariables>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>

    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.6.4</version>
        <executions>
          <execution>
            <id>cargo-build</id>
            <inherited>false</inherited>
            <phase>compile</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <skip>${cargo.skip}</skip>
              <executable>cargo</executable>
              <commandlineArgs>build --release --locked --target-dir target ${cargo.packages}</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>

      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <inherited>false</inherited>
        <executions>
          <execution>
            <id>collect-libraries</id>
            <phase>process-classes</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <!-- Cargo cannot put a hyphen in a library's name, and TornadoVM asks for one. -->
                <copy todir="${root.dir}/dist/lib" granularity="0">
                  <fileset dir="${root.dir}/target/release" erroronmissingdir="false"
                           includes="libtornado_*.so libtornado_*.dylib tornado_*.dll"/>
                  <regexpmapper from="^(.*tornado)_(.*)$" to="\1-\2"/>
                </copy>
                <copy todir="${root.dir}/dist/bin" granularity="0">
                  <fileset dir="${root.dir}/target/release" erroronmissingdir="false"
                           includes="tornado-native tornado-native.exe"/>
                </copy>
                <chmod perm="755">
                  <fileset dir="${root.dir}/dist/bin" erroronmissingdir="false" includes="tornado-native"/>
                </chmod>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>

      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <inherited>false</inherited>
        <configuration>
          <skip>false</skip>
        </configuration>
      </plugin>

      <plugin>
        <artifactId>maven-checkstyle-plugin</artifactId>
        <version>3.6.0</version>
        <dependencies>
          <dependency>
            <groupId>com.puppycrawl.tools</groupId>
            <artifactId>checkstyle</artifactId>
            <version>10.26.1</version>
          </dependency>
        </dependencies>
        <configuration>
          <configLocation>${root.dir}/java/checkstyle.xml</configLocation>
          <includeTestSourceDirectory>true</includeTestSourceDirectory>
          <consoleOutput>true</consoleOutput>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- For tests that run beside another Maven. Even with nothing to compile, the compiler plugin and Ant rewrite
         files in target, and a compiler that reads one half written deletes the module's classes to start again. -->
    <profile>
      <id>already-built</id>
      <properties>
        <cargo.skip>true</cargo.skip>
        <maven.antrun.skip>true</maven.antrun.skip>
      </properties>
      <build>
        <pluginManagement>
          <plugins>
            <plugin>
              <artifactId>maven-resources-plugin</artifactId>
              <configuration>
                <skip>true</skip>
              </configuration>
            </plugin>
            <plugin>
              <artifactId>maven-compiler-plugin</artifactId>
              <configuration>
                <skipMain>true</skipMain>
                <skip>true</skip>
              </configuration>
            </plugin>
          </plugins>
        </pluginManagement>
      </build>
    </profile>
  </profiles>
</project>
