<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration;

use Cassandra\Tests\Support\Certificates;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Process;
use Cassandra\Tests\Support\Server;

/** Runs every PHP example of the manual. CONTRIBUTING.md says what an example can rely on. */
final class ManualTest extends IntegrationTestCase
{
    private const ROOT = __DIR__ . '/../..';

    private string $directory;

    protected function setUp(): void
    {
        $this->directory = sys_get_temp_dir() . '/' . self::uniqueName();
        mkdir($this->directory);
    }

    protected function tearDown(): void
    {
        Process::run(['rm', '-r', $this->directory]);
        // The next example gets a new keyspace.
        self::tearDownAfterClass();
    }

    /** @dataProvider examples */
    public function testAnExampleRuns(string $code, array $files): void
    {
        if (str_contains($code, 'Cassandra::ssl()')) {
            $own = Certificates::authority();
            $paths = ['ca.pem' => $own->certificate, 'client.pem' => $own->certificate, 'client.key' => $own->key];
            $files += array_map(file_get_contents(...), $paths);
        }
        foreach ($files as $name => $content) {
            $path = "{$this->directory}/{$name}";
            if (!is_dir(dirname($path))) {
                mkdir(dirname($path), recursive: true);
            }
            file_put_contents($path, $content);
        }

        if (preg_match('/class (\w+Test) extends/', $code, $class)) {
            self::assertStringContainsString('OK', $this->runTestCase($this->save($class[1], $code)));

            return;
        }
        $output = $this->runProgram($this->save('example', $code));

        preg_match_all('~\becho\b.*; // (.+)~', $code, $promised);
        $inOrder = implode('.*', array_map(static fn(string $text) => preg_quote($text, '~'), $promised[1]));
        self::assertMatchesRegularExpression("~{$inOrder}~s", $output);
    }

    public static function examples(): iterable
    {
        foreach (glob(self::ROOT . '/{README,docs/*}.md', GLOB_BRACE) as $page) {
            $text = file_get_contents($page);
            preg_match_all('/^```(\w+) ?(\S*)\n(.*?)^```/ms', $text, $blocks, PREG_SET_ORDER | PREG_OFFSET_CAPTURE);
            $files = [];
            foreach ($blocks as [[, $offset], [$language], [$fileName], [$content]]) {
                if ($fileName !== '') {
                    $files[$fileName] = $content;
                }
                if ($language === 'php') {
                    yield basename($page) . ':' . (substr_count($text, "\n", 0, $offset) + 1) => [$content, $files];
                }
            }
        }
    }

    /** Saves an example, pointed at the server under test whatever addresses and keyspace it names. */
    private function save(string $name, string $code): string
    {
        $server = Server::get();
        $code = preg_replace(
            '/(?:Cassandra::cluster|->with(?:ContactPoints|Port|Url))(\((?:[^()]|(?1))*\))/',
            "\$0->withContactPoints('{$server->host}')->withPort({$server->port})",
            preg_replace('/\bdemo\b/', self::keyspace(), $code),
        );
        $path = "{$this->directory}/{$name}.php";
        file_put_contents($path, str_starts_with($code, '<?php') ? $code : "<?php {$code}");

        return $path;
    }

    private function runProgram(string $path): string
    {
        return self::runPhp(sprintf(
            '%s chdir(%s); $session = $builder->build()->connect($keyspace); require %s;',
            Process::loadKit(),
            var_export($this->directory, true),
            var_export($path, true),
        ))
            ->output();
    }

    private function runTestCase(string $path): string
    {
        $phpunit = [
            PHP_BINARY,
            realpath($_SERVER['argv'][0]),
            '--configuration',
            realpath(self::ROOT . '/phpunit.xml'),
        ];

        return Process::run(['env', '--chdir', $this->directory, ...$phpunit, $path])->output();
    }
}
