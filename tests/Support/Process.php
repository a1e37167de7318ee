<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

use PHPUnit\Framework\Assert;

/** A child process that has run to its end. A PHP child loads the same extension as the tests. */
final class Process
{
    private const TIME_LIMIT = 300;

    /** @param int $status the exit status, or 128 plus the signal that ended the process */
    private function __construct(
        public readonly int $status,
        public readonly string $stdout,
        public readonly string $stderr,
    ) {}

    /**
     * Runs PHP code, given without an opening tag. Its warnings and errors go to `stderr`.
     *
     * @param array<string, string> $ini
     * @param array<string, string> $environment
     */
    public static function php(string $code, array $ini = [], array $environment = []): self
    {
        $command = [PHP_BINARY];
        $ini += ['error_reporting' => '-1', 'display_errors' => 'stderr', 'log_errors' => '0'];
        foreach ($ini as $name => $value) {
            array_push($command, '-d', "{$name}={$value}");
        }

        return self::run([...$command, '-r', $code], $environment);
    }

    /** The statement with which a child loads the test kit and these helpers. */
    public static function loadKit(): string
    {
        return 'require ' . var_export(__DIR__ . '/bootstrap.php', true) . ';';
    }

    /**
     * @param list<string> $command
     * @param array<string, string> $environment added to that of the tests
     */
    public static function run(array $command, array $environment = []): self
    {
        $files = [['file', '/dev/null', 'r'], tmpfile(), tmpfile()];
        $process = proc_open($command, $files, $pipes, null, $environment + getenv());
        $deadline = time() + self::TIME_LIMIT;
        while (($state = proc_get_status($process))['running']) {
            if (time() > $deadline) {
                proc_terminate($process, 9);
                Assert::fail("{$command[0]} was still running after " . self::TIME_LIMIT . ' s');
            }
            usleep(2000);
        }
        $read = static fn($file): string => rewind($file) ? stream_get_contents($file) : '';
        $status = $state['signaled'] ? 128 + $state['termsig'] : $state['exitcode'];

        return new self($status, $read($files[1]), $read($files[2]));
    }

    /** Asserts that the process succeeded with nothing on `stderr`, and returns its `stdout`. */
    public function output(): string
    {
        Assert::assertSame([0, ''], [$this->status, $this->stderr], "The process printed:\n{$this->stdout}");

        return $this->stdout;
    }
}
