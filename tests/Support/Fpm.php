<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

use PHPUnit\Framework\Assert;
use RuntimeException;

/** A php-fpm with opcache and the extension, on a socket in a directory of its own. */
final class Fpm
{
    private const SIGUSR2 = 12;

    public readonly Footprint $master;

    private readonly string $directory;

    /** @var resource */
    private $process;

    /**
     * @param string $prelude code that runs ahead of each request's, and of the preloading
     * @param array<string, int|string> $pool settings of the pool, which has one worker unless they say otherwise
     * @param string|null $preload code for opcache to run in the master
     */
    public function __construct(
        private readonly string $prelude,
        array $pool = [],
        ?string $preload = null,
    ) {
        $program = self::program();
        $this->directory = sys_get_temp_dir() . '/cassandra-fpm-' . bin2hex(random_bytes(6));
        mkdir($this->directory, 0o700);
        $pool += [
            'listen' => "{$this->directory}/socket",
            'pm' => 'static',
            'pm.max_children' => 1,
            'catch_workers_output' => 'yes',
        ];
        $settings = implode("\n", array_map(static fn($name, $value) => "{$name}={$value}", array_keys($pool), $pool));
        $global = "[global]\nerror_log={$this->directory}/log\nprocess_control_timeout=20";
        file_put_contents("{$this->directory}/conf", "{$global}\n[test]\n{$settings}\n");

        $ini = ['opcache.enable=1', 'opcache.file_update_protection=0', 'memory_limit=32M', 'output_buffering=0'];
        array_push($ini, 'error_reporting=-1', 'display_errors=1', 'html_errors=0', 'log_errors=0');
        if ($preload !== null) {
            $user = posix_getpwuid(posix_geteuid())['name'];
            array_push($ini, "opcache.preload={$this->script($preload)}", "opcache.preload_user={$user}");
        }
        $command = [$program, '--nodaemonize', '--allow-to-run-as-root', '--fpm-config', "{$this->directory}/conf"];
        $log = ['file', "{$this->directory}/log", 'a'];
        $options = array_map(static fn(string $setting) => "-d{$setting}", $ini);
        $this->process = proc_open([...$command, ...$options], [['file', '/dev/null', 'r'], $log, $log], $pipes);
        $this->master = new Footprint(proc_get_status($this->process)['pid']);
        $this->awaitStart(1);
    }

    /** Runs code, given without an opening tag, and returns what it printed, errors included. */
    public function run(string $code, array $query = []): string
    {
        return (
            $this->send($this->script($code), $query)->body() ?? throw new RuntimeException(
                "The worker died:\n{$this->log()}",
            )
        );
    }

    public function send(string $script, array $query = []): FastCgi
    {
        return new FastCgi("unix://{$this->directory}/socket", $script, $query);
    }

    /** The path of a script with this code. */
    public function script(string $code): string
    {
        $path = "{$this->directory}/" . md5($code) . '.php';
        is_file($path) || file_put_contents($path, "<?php {$this->prelude} {$code}");

        return $path;
    }

    /** @return list<Footprint> */
    public function workers(): array
    {
        $master = $this->master->process;
        preg_match_all('/\d+/', file_get_contents("/proc/{$master}/task/{$master}/children"), $children);

        return array_map(static fn(string $child) => new Footprint((int) $child), $children[0]);
    }

    public function reload(): void
    {
        $starts = $this->starts();
        proc_terminate($this->process, self::SIGUSR2);
        $this->awaitStart($starts + 1);
    }

    /** The lines of the log that are not routine: a worker that crashed, was killed or wrote to standard error. */
    public function complaints(): array
    {
        return array_values(preg_grep('/^\[[^]]+\] NOTICE: |^$/', explode("\n", $this->log()), PREG_GREP_INVERT));
    }

    public function __destruct()
    {
        proc_terminate($this->process);
        proc_close($this->process);
        array_map(unlink(...), glob("{$this->directory}/*"));
        rmdir($this->directory);
    }

    private static function program(): string
    {
        $prefix = dirname(PHP_BINARY, 2) . '/sbin/php-fpm';
        $found = array_filter([$prefix . PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION, $prefix], is_executable(...));

        return reset($found) ?: Assert::markTestSkipped("This PHP has no {$prefix}");
    }

    private function log(): string
    {
        return file_get_contents("{$this->directory}/log");
    }

    private function starts(): int
    {
        return substr_count($this->log(), 'ready to handle connections');
    }

    private function awaitStart(int $starts): void
    {
        for ($deadline = time() + 60; $this->starts() < $starts; usleep(2000)) {
            if (time() > $deadline || !proc_get_status($this->process)['running']) {
                throw new RuntimeException("php-fpm did not start:\n{$this->log()}");
            }
        }
    }
}
