<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use RuntimeException;

/** Starts the processes that take the samples. */
final class Runner
{
    private const SETTINGS = [
        'opcache.enable_cli=1',
        'opcache.file_update_protection=0',
        'memory_limit=-1',
        'cassandra.log=',
    ];

    /** In seconds, beyond the sample's own length. */
    private const PATIENCE = 120;

    /** @var list<Contestant> those that the options name, and the limit */
    public readonly array $contestants;

    /** Has a directory of PHP settings for each contestant. A php-fpm that a sample starts reads them too. */
    private readonly string $directory;

    private readonly ?string $library;

    public function __construct(
        Options $options,
        private readonly Dataset $dataset,
    ) {
        $paths = array_filter([
            Contestant::Ours->name => $options->path('extension'),
            Contestant::C->name => $options->path('c-extension'),
            Contestant::TunedC->name => $options->path('tuned-c-extension') ?? $options->path('c-extension'),
            Contestant::PurePhp->name => $options->path('pure-php'),
            Contestant::Limit->name => true,
        ]);
        $this->contestants = array_values(array_filter(
            Contestant::ALL,
            static fn(Contestant $each): bool => isset($paths[$each->name]),
        ));
        $this->library = isset($paths['PurePhp']) ? "{$paths['PurePhp']}/php-cassandra.php" : null;
        $this->directory = sys_get_temp_dir() . "/{$dataset->keyspace}";
        foreach ($this->contestants as $each) {
            $extension = in_array($each, Contestant::EXTENSIONS, true) ? ["extension=\"{$paths[$each->name]}\""] : [];
            mkdir("{$this->directory}/{$each->name}", 0o700, true);
            file_put_contents(
                "{$this->directory}/{$each->name}/bench.ini",
                implode("\n", [...self::SETTINGS, ...$extension]),
            );
        }
    }

    public function __destruct()
    {
        array_map(unlink(...), glob("{$this->directory}/*/*"));
        array_map(rmdir(...), [...glob("{$this->directory}/*"), $this->directory]);
    }

    /** @return array<string, float> by quantity */
    public function sample(
        Contestant $contestant,
        Workload $workload,
        ?Endpoint $endpoint,
        float $seconds,
        bool $timesLatency,
    ): array {
        $limit = ['timeout', '--foreground', (string) (self::PATIENCE + (50 * $seconds))];

        return $this->run($limit, $this->job($contestant, $workload, $endpoint, $seconds, $timesLatency));
    }

    /**
     * Counts in a short run and in a longer one, so that the difference leaves out starting and connecting.
     *
     * @return array<string, float> by quantity, for each of the workload's units
     */
    public function count(Contestant $contestant, Workload $workload, ?Endpoint $endpoint): array
    {
        $log = "{$this->directory}/{$contestant->name}/log";
        $valgrind = ['valgrind', '--undef-value-errors=no', '--keep-stacktraces=none', "--log-file={$log}"];
        $allocations = '/heap usage: ([\d,]+) allocs/';
        $tools = [
            'calls' => [['strace', '-f', '-c', '-U', 'calls', '-o', $log], '/(\d+) total/'],
            'mallocs' => [$valgrind, $allocations],
            'allocations' => [['env', 'USE_ZEND_ALLOC=0', ...$valgrind], $allocations],
        ];
        $job = fn(int $steps): Job => $this->job($contestant, $workload, $endpoint, $steps, false);
        $operations = $this->run([], $job(1))['operations'] ?? null;
        if ($operations === null) {
            return [];
        }
        $more = min(200, (int) ceil(2000 / $operations));

        return array_map(function (array $tool) use ($job, $log, $more, $operations): float {
            [$command, $pattern] = $tool;
            [$short, $long] = array_map(function (int $steps) use ($job, $log, $command, $pattern): int {
                $this->run($command, $job($steps));

                return preg_match($pattern, file_get_contents($log), $found) === 1
                    ? (int) str_replace(',', '', $found[1])
                    : throw new RuntimeException('No count in: ' . file_get_contents($log));
            }, [2, 2 + $more]);

            return max(0, $long - $short) / ($more * $operations);
        }, $tools);
    }

    private function job(
        Contestant $contestant,
        Workload $workload,
        ?Endpoint $endpoint,
        float|int $length,
        bool $timesLatency,
    ): Job {
        $library = $contestant === Contestant::PurePhp ? $this->library : null;

        return new Job($contestant, $workload->name, $endpoint, $this->dataset, $length, $timesLatency, $library);
    }

    /** @param list<string> $wrapper the command that runs PHP */
    private function run(array $wrapper, Job $job): array
    {
        $command = [...$wrapper, PHP_BINARY, dirname(__DIR__) . '/sample.php', base64_encode(serialize($job))];
        $environment = ['PHP_INI_SCAN_DIR' => "{$this->directory}/{$job->contestant->name}"] + getenv();
        $process = proc_open($command, [1 => ['pipe', 'w']], $pipes, null, $environment);
        $output = stream_get_contents($pipes[1]);
        $status = proc_close($process);
        $sample = json_decode($output, true);
        if ($status !== 0 || !is_array($sample)) {
            throw new RuntimeException(
                "{$job->contestant->value} failed on {$job->workload}, with status {$status}: {$output}",
            );
        }

        return $sample;
    }
}
