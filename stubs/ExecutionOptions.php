<?php

declare(strict_types=1);

namespace Cassandra;

/**
 * The options of a call, checked once. A plain array does as well. Unknown keys are ignored.
 *
 * @phpstan-type Options array{
 *     arguments?: array<array-key, mixed>,
 *     consistency?: \Cassandra::CONSISTENCY_*|null,
 *     serial_consistency?: \Cassandra::CONSISTENCY_SERIAL|\Cassandra::CONSISTENCY_LOCAL_SERIAL,
 *     page_size?: positive-int,
 *     paging_state_token?: string|null,
 *     page_token?: string|null,
 *     paging?: bool,
 *     plain_values?: bool|null,
 *     row_class?: class-string|null,
 *     timeout?: int|float|null,
 *     retry_policy?: RetryPolicy,
 *     timestamp?: int|numeric-string,
 *     idempotent?: bool|null,
 *     execution_profile?: string|\UnitEnum|null,
 *     tracing?: bool,
 *     custom_payload?: array<string, string|null>,
 *     ...
 * }
 *
 * @property-read array<array-key, mixed>|null $arguments
 * @property-read int|null $consistency
 * @property-read int|null $serialConsistency
 * @property-read int|null $pageSize
 * @property-read string|null $pagingStateToken
 * @property-read string|null $pageToken
 * @property-read bool|null $paging
 * @property-read bool|null $plainValues
 * @property-read class-string|null $rowClass
 * @property-read int|float|null $timeout
 * @property-read RetryPolicy|null $retryPolicy
 * @property-read string|null $timestamp
 * @property-read bool|null $idempotent
 * @property-read string|\UnitEnum|null $executionProfile
 * @property-read bool|null $tracing
 * @property-read array<string, string|null>|null $customPayload
 */
final class ExecutionOptions
{
    /**
     * @param Options|null $options
     * @throws Exception\InvalidArgumentException
     */
    public function __construct($options = null) {}

    /**
     * An option that was not given, or does not exist, is null.
     *
     * @param string $name
     * @return mixed
     */
    public function __get($name) {}
}
