<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** The coordinator is still joining the cluster. */
class IsBootstrappingException extends ServerException {}
