<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use InvalidArgumentException;

/** The command line, which scripts/bench documents. */
final class Options
{
    private const DEFAULTS = [
        'extension' => null,
        'c-extension' => null,
        'pure-php' => null,
        'canned-server' => null,
        'server' => null,
        'record-from' => null,
        'rounds' => '5',
        'seconds' => '0.3',
    ];

    /**
     * @param array<string, ?string> $values
     * @param list<Workload> $workloads
     */
    private function __construct(
        private readonly array $values,
        public readonly array $workloads,
    ) {}

    /** @param list<string> $arguments */
    public static function parse(array $arguments): self
    {
        $values = self::DEFAULTS;
        $workloads = [];
        while ($arguments !== []) {
            $argument = array_shift($arguments);
            if (!str_starts_with($argument, '--')) {
                array_push($workloads, ...self::workloads($argument));
                continue;
            }
            [$name, $value] = explode('=', substr($argument, 2), 2) + [1 => null];
            if (!array_key_exists($name, $values)) {
                throw new InvalidArgumentException("unknown option: --{$name}");
            }
            $values[$name] =
                $value ?? array_shift($arguments) ?? throw new InvalidArgumentException("--{$name} needs a value");
        }

        return new self($values, $workloads ?: Workload::cases());
    }

    public function path(string $name): ?string
    {
        $path = $this->values[$name];

        return (
            $path === null
                ? null
                : (realpath($path) ?: throw new InvalidArgumentException("--{$name}: no such file: {$path}"))
        );
    }

    public function number(string $name): float
    {
        $value = $this->values[$name];
        if (!is_numeric($value) || $value <= 0) {
            throw new InvalidArgumentException("--{$name} must be a number above 0, '{$value}' given");
        }

        return (float) $value;
    }

    /** @return array{string, int}|null */
    public function address(string $name): ?array
    {
        $value = $this->values[$name];
        if ($value !== null && !preg_match('/^(.+):(\d+)$/', $value, $parts)) {
            throw new InvalidArgumentException("--{$name} must be host:port, '{$value}' given");
        }

        return $value === null ? null : [$parts[1], (int) $parts[2]];
    }

    /** @return list<Workload> */
    private static function workloads(string $prefix): array
    {
        $names = implode(', ', array_column(Workload::cases(), 'value'));

        return (
            array_values(array_filter(Workload::cases(), static fn(Workload $each): bool => str_starts_with(
                $each->value,
                $prefix,
            ))) ?: throw new InvalidArgumentException("no workload starts with '{$prefix}'; there are: {$names}")
        );
    }
}
